package taskfs

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"tasks/taskfs/disk"
	"tasks/taskfs/fault"
	"tasks/taskfs/index"
	"tasks/taskfs/journal"
	"tasks/taskfs/task"
)

// Doctor checks a whole root, and repairs it.
type Doctor struct{ root *Root }

// Doctor returns that of the root.
func (r *Root) Doctor() Doctor { return Doctor{r} }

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
	Notes    []Problem // advice: they break no invariant
}

// checker is one pass over the whole root.
type checker struct {
	Findings
	root    *Root
	repair  repairer
	running []*task.Record
	seqs    map[int64]task.Key
	names   map[Set]task.Key
}

// Check tests every invariant of the root. It holds the lock if it may, so that no
// transaction is seen half done.
func (d Doctor) Check(progress func(done, total int)) (findings Findings, err error) {
	err = d.root.exclusively(func(*journal.Journal) (err error) {
		findings, err = checkRoot(d.root, progress)
		return err
	})
	if IsReadOnly(err) || errors.Is(err, ErrNoRoot) {
		return d.checkUnlocked(progress)
	}
	return findings, err
}

// checkUnlocked reports no problem that may be a mere transaction, seen in part.
func (d Doctor) checkUnlocked(progress func(done, total int)) (findings Findings, err error) {
	changed := d.root.Journal().commitsDuring(func() { findings, err = checkRoot(d.root, progress) })
	if changed && (err != nil || len(findings.Problems) > 0) {
		return Findings{}, fault.Refusedf("the state root changed while it was checked, and is read-only here").
			Hintf("check it when it is idle, or where it is writable")
	}
	return findings, err
}

func checkRoot(r *Root, progress func(done, total int)) (Findings, error) {
	c := &checker{root: r, repair: repairer{r}, seqs: map[int64]task.Key{}, names: map[Set]task.Key{}}
	want, err := deriveIndex(r, func(key task.Key, record *task.Record, err error, done, total int) {
		progress(done, total)
		c.checkTask(key, record, err)
	})
	if err != nil {
		return Findings{}, err
	}
	c.checkSettings()
	c.checkGrants()
	c.advise()
	if AsForeign(r.Ownership().Check()) != nil {
		return c.Findings, nil //nolint:nilerr // it was copied or is changing, and adopting it rebuilds the index
	}
	indexErr := c.checkIndex(want)
	envErr := c.checkEnvironments(want)
	return c.Findings, errors.Join(indexErr, envErr)
}

func (c *checker) report(path string, fix func() error, format string, args ...any) {
	c.Problems = append(c.Problems, Problem{c.root.abs(path), fmt.Sprintf(format, args...), fix})
}

// advise notes what a user may want to act on.
func (c *checker) advise() {
	if disk.OnNetwork(c.root.path) {
		c.Notes = append(c.Notes, Problem{Path: c.root.path, Message: "it is on a network file system, where one host at a time " +
			"can have active tasks; to use several, give each a TASKS_DIR of its own"})
	}
	// An unreadable damaged/ is not worth a word.
	if names, _ := disk.ReadNames(c.root.abs(damagedDir)); len(names) > 0 {
		c.Notes = append(c.Notes, Problem{Path: c.root.abs(damagedDir), Message: "it holds what a repair set aside; delete it when you no longer need that"})
	}
}

func (c *checker) checkTask(key task.Key, record *task.Record, err error) {
	setAside := c.repair.setAside(taskDir(key))
	switch {
	case errors.Is(err, errStaged):
		return
	case errors.Is(err, ErrNoTask):
		if dir := c.root.Dir(key); !dir.neverPublished() && !dir.listedAsStaged() {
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
		c.report(taskFile(key, resultFile), c.repair.setAside(taskFile(key, resultFile)), "a %s task has a result", record.Status)
	}
	if record.Name != "" && record.RestartedAs == "" { // else it has passed the name on, and is stopping
		name := NamedInProject(task.FileName(record.Owner), record.ProjectDir(), record.Name)
		if other, taken := c.names[name]; taken {
			c.report(taskDir(key), nil, "it is active under the same name as %s", other)
		}
		c.names[name] = key
	}
	if _, err := c.root.Dir(key).Cursors(); err != nil {
		c.report(taskFile(key, cursorFile), c.repair.setAside(taskFile(key, cursorFile)), "%v", err)
	}
}

func (c *checker) checkFinished(record *task.Record) {
	key := record.Key()
	restore := func() error { return c.repair.restoreResult(record) }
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
		c.report(inbox, c.repair.setAside(inbox), "a finished task has an inbox")
	}
}

func (c *checker) checkEvents(record *task.Record) {
	path := taskFile(record.Key(), eventsFile)
	var last StoredEvent
	var whole int64
	var settled int
	ordered := true
	_, err := c.root.Dir(record.Key()).Events().Read(0, func(event StoredEvent) error {
		ordered = ordered && event.Seq > last.Seq
		if event.Type == task.EventSettled {
			settled++
		}
		last = event
		whole += int64(len(event.Line))
		return nil
	})
	mend := func() error { return c.repair.mendEvents(record) }
	size, _ := disk.Size(c.root.abs(path)) // 0 if missing; Events has met any other error
	switch {
	case err != nil:
		c.report(path, nil, "%v", err)
	case size > whole || !ordered:
		c.report(path, mend, "it has lines that are damaged or out of order")
	case record.Status.Active() && settled > 0:
		c.report(path, mend, "a %s task has a %s event", record.Status, task.EventSettled)
	case !record.Status.Active() && (settled != 1 || last.Type != task.EventSettled):
		c.report(path, mend, "%s must come once, and last", task.EventSettled)
	}
}

func (c *checker) checkSettings() {
	if _, err := c.root.Settings().Config(); err != nil {
		c.report(configFile, c.repair.setAside(configFile), "%v", err)
	}
	if _, err := c.root.Settings().Queues(); err != nil {
		c.report(queuesFile, c.repair.setAside(queuesFile), "%v", err)
	}
	if _, err := readDeferredStops(c.root); err != nil {
		c.report(stopsFile, c.repair.setAside(stopsFile), "%v", err)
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

func (c *checker) checkIndex(want *index.Index) error {
	diff, err := want.Compare()
	view := c.root.View()
	indexed := view.index.Count(indexedCounter)
	for _, page := range diff.Pages {
		if !leftByFirstRelease(page, indexed) {
			c.report(page.Path, nil, "the index does not match the records")
		}
	}
	if newest := view.index.Count(seqCounter); indexed > newest {
		c.report(index.CounterPath(indexedCounter), nil, "the index claims to hold %d tasks, of %d", indexed, newest)
	}
	for _, count := range diff.Counters {
		// Two are not derived from records, and seq runs ahead once tasks are removed.
		if count.Name == stampCounter || count.Name == indexedCounter || count.Name == seqCounter && count.Found > count.Want {
			continue
		}
		c.report(index.CounterPath(count.Name), nil, "the index counts %d, and the records %d", count.Found, count.Want)
	}
	return err
}

// leftByFirstRelease reports whether a page differs only as that release leaves a set that it
// does not know: with false leads, and without the tasks that are yet to be entered.
func leftByFirstRelease(page index.WrongPage, indexed int64) bool {
	if strings.HasPrefix(page.Set, keyedDir+contextKind+"/") { // launchers drop the false leads
		return len(page.Missing) == 0
	}
	return isLaterSet(page.Set) && !slices.ContainsFunc(page.Missing, func(line string) bool {
		ref, _, _ := parseLine(line) // entriesOf wrote it, so it is sound
		return ref.Seq <= indexed
	})
}

func (c *checker) checkEnvironments(want *index.Index) error {
	names, err := disk.ReadNames(c.root.abs(envDir))
	for _, name := range names {
		if path := envDir + "/" + name; want.Count(envCounter+name) == 0 {
			c.report(path, c.repair.setAside(path), "an environment that no task needs")
		}
	}
	return err
}
