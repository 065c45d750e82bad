package taskfs

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"tasks/taskfs/disk"
	"tasks/taskfs/task"
)

// Problem is one broken invariant.
type Problem struct {
	Path    string `json:"path"`
	Message string `json:"message"`
	fix     func() error
}

// Findings is what Check saw.
type Findings struct {
	Tasks    int
	Problems []Problem
}

type checker struct {
	Findings
	root    *Root
	running []*task.Record
	seqs    map[int64]task.Key
	names   map[Set]task.Key
}

// Check tests every invariant of the root. It holds the lock if it may, so that no
// transaction is seen half done.
func (r *Root) Check(progress func(done, total int)) (findings Findings, err error) {
	err = r.exclusively(func(*journal) (err error) {
		findings, err = r.check(progress)
		return err
	})
	if IsReadOnly(err) || errors.Is(err, ErrNoRoot) {
		return r.check(progress)
	}
	return findings, err
}

func (r *Root) check(progress func(done, total int)) (Findings, error) {
	c := &checker{root: r, seqs: map[int64]task.Key{}, names: map[Set]task.Key{}}
	want, err := r.survey(func(key task.Key, record *task.Record, err error, done, total int) {
		progress(done, total)
		c.checkTask(key, record, err)
	})
	if err != nil {
		return Findings{}, err
	}
	c.checkSettings()
	c.checkGrants()
	err = errors.Join(c.checkIndex(want), c.checkEnvironments(want))
	return c.Findings, err
}

func (c *checker) report(path string, fix func() error, format string, args ...any) {
	c.Problems = append(c.Problems, Problem{c.root.abs(path), fmt.Sprintf(format, args...), fix})
}

func (c *checker) checkTask(key task.Key, record *task.Record, err error) {
	setAside := c.root.setAside(taskDir(key))
	switch {
	case errors.Is(err, ErrNoTask):
		if !c.root.neverPublished(key) {
			c.report(taskDir(key), setAside, "a directory with no record")
		}
		return
	case err != nil:
		c.report(taskFile(key, recordFile), setAside, "%v", err)
		return
	}
	c.Tasks++
	if other, taken := c.seqs[record.Seq]; taken {
		c.report(taskDir(key), nil, "it has the same seq as %s", other)
	}
	c.seqs[record.Seq] = key
	if record.Status == task.Running {
		c.running = append(c.running, record)
	}
	if record.Status.Active() {
		c.checkActive(record)
	} else {
		c.checkFinished(record)
	}
	c.checkEvents(record)
}

func (c *checker) checkActive(record *task.Record) {
	key := record.Key()
	if disk.Exists(c.root.abs(taskFile(key, resultFile))) {
		c.report(taskFile(key, resultFile), c.root.setAside(taskFile(key, resultFile)), "a %s task has a result", record.Status)
	}
	if record.Name != "" {
		name := Named(task.FileName(record.Owner), record.Name)
		if other, taken := c.names[name]; taken {
			c.report(taskDir(key), nil, "it is active under the same name as %s", other)
		}
		c.names[name] = key
	}
	if _, err := c.root.Dir(key).Cursors(); err != nil {
		c.report(taskFile(key, cursorFile), c.root.setAside(taskFile(key, cursorFile)), "%v", err)
	}
}

func (c *checker) checkFinished(record *task.Record) {
	key := record.Key()
	restore := func() error { return c.root.restoreResult(record) }
	switch result, err := c.root.Dir(key).Result(); {
	case err != nil:
		c.report(taskFile(key, resultFile), restore, "%v", err)
	case result == nil:
		c.report(taskFile(key, resultFile), restore, "a %s task has no result", record.Status)
	case result.Status != record.Status || result.ID != record.ID:
		c.report(taskFile(key, resultFile), restore, "the result is %s for %s, but the record is %s", result.Status, result.ID, record.Status)
	case record.Stop == nil && result.ShutdownOrigin != "", record.Stop != nil && record.Stop.Origin != result.ShutdownOrigin:
		c.report(taskFile(key, resultFile), restore, "the result's origin is not that of the record's stop")
	}
	if inbox := taskFile(key, inboxDir); disk.Exists(c.root.abs(inbox)) {
		c.report(inbox, c.root.setAside(inbox), "a finished task has an inbox")
	}
}

func (c *checker) checkEvents(record *task.Record) {
	path := taskFile(record.Key(), eventsFile)
	var last StoredEvent
	var whole int64
	settled, ordered := 0, true
	_, err := c.root.Dir(record.Key()).Events(0, func(event StoredEvent) error {
		ordered = ordered && event.Seq > last.Seq
		if event.Type == task.EventSettled {
			settled++
		}
		last, whole = event, whole+int64(len(event.Line))
		return nil
	})
	mend := func() error { return c.root.mendEvents(record) }
	switch size, _ := disk.Size(c.root.abs(path)); {
	case err != nil:
		c.report(path, nil, "%v", err)
	case size != whole || !ordered:
		c.report(path, mend, "it has lines that are damaged or out of order")
	case record.Status.Active() && settled > 0:
		c.report(path, mend, "a %s task has a %s event", record.Status, task.EventSettled)
	case !record.Status.Active() && (settled != 1 || last.Type != task.EventSettled):
		c.report(path, mend, "%s must come once, and last", task.EventSettled)
	}
}

func (c *checker) checkSettings() {
	if _, err := c.root.Config(); err != nil {
		c.report(configFile, c.root.setAside(configFile), "%v", err)
	}
	if _, err := c.root.Queues(); err != nil {
		c.report(queuesFile, c.root.setAside(queuesFile), "%v", err)
	}
}

// checkGrants looks for a slot, a free ride or a lease that was given out twice.
func (c *checker) checkGrants() {
	holders := map[string]task.Key{}
	for _, record := range c.running {
		claim := record.Claim()
		var held []string
		for _, slot := range claim.Slots {
			held = append(held, fmt.Sprintf("slot %d of queue %s", slot, record.Queue))
		}
		if claim.RidesOn != "" {
			held = append(held, "the free slot of "+string(claim.RidesOn))
		}
		if claim.LeasesExpire.IsZero() { // one that can lapse may rightly have a new holder
			for _, lease := range claim.Leases {
				held = append(held, "lease "+lease)
			}
		}
		for _, thing := range held {
			if other, taken := holders[thing]; taken {
				c.report(taskDir(claim.Key), nil, "%s holds %s too", other, thing)
			}
			holders[thing] = claim.Key
		}
	}
}

func (c *checker) checkIndex(want *index) error {
	have := newIndex(c.root)
	err := filepath.WalkDir(c.root.abs(indexDir), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasSuffix(path, disk.StagedSuffix) {
			return disk.IgnoreMissing(err)
		}
		// Asking for it makes sure that it is compared below.
		if set, name := filepath.Split(strings.TrimPrefix(path, c.root.abs(indexDir)+"/")); set == "count/" {
			want.counter(name)
		} else {
			want.page(strings.TrimSuffix(set, "/"), name)
		}
		return nil
	})
	for _, set := range slices.Sorted(maps.Keys(want.sets)) {
		for _, name := range slices.Sorted(maps.Keys(want.sets[set])) {
			wanted, found := want.page(set, name).lines(), have.page(set, name).lines()
			if !slices.Equal(slices.Sorted(slices.Values(wanted)), slices.Sorted(slices.Values(found))) {
				c.report(pagePath(set, name), nil, "the index does not match the records")
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(want.counters)) {
		wanted, found := want.counter(name).value, have.counter(name).value
		if wanted != found && name != stampCounter && (name != seqCounter || found < wanted) {
			c.report(counterPath(name), nil, "the index counts %d, and the records %d", found, wanted)
		}
	}
	return errors.Join(err, have.err)
}

func (c *checker) checkEnvironments(want *index) error {
	names, err := disk.ReadNames(c.root.abs(envDir))
	for _, name := range names {
		if path := envDir + "/" + name; want.counter(envCounter+name).value == 0 {
			c.report(path, c.root.setAside(path), "an environment that no task needs")
		}
	}
	return err
}
