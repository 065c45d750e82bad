package taskfs

import (
	"errors"
	"io/fs"

	"tasks/taskfs/crash"
	"tasks/taskfs/disk"
	"tasks/taskfs/index"
	"tasks/taskfs/journal"
	"tasks/taskfs/task"
)

// Adopt makes a copy, or another host's root, this caller's own. It returns what the root was.
func (o Ownership) Adopt() (was task.Standing, err error) {
	if !o.root.Exists() {
		return was, nil
	}
	err = o.root.txLock.hold(func() error {
		s, err := surveyRoot(o.root)
		if err != nil || !s.Foreign() {
			return err
		}
		was = s.Standing
		return explainWrite(adopt(o.root, s))
	})
	return was, err
}

// adopt cuts a root's ties to its original, and mends what copying it in use may have torn. The
// identity is written last, so an adoption that is interrupted begins again.
func adopt(r *Root, s survey) error {
	// Whatever is written in place must first cease to be shared with a hard-linked original.
	// A shared journal has gone on with the original, and says nothing of this root.
	if path := journal.Path(&r.tree); hardLinked(path) {
		if err := disk.Remove(path); err != nil {
			return err
		}
	}
	for _, path := range []string{index.CounterPath(seqCounter), index.Dir, launchersDir} {
		if err := disk.Remove(r.abs(path)); err != nil {
			return err
		}
	}
	if err := eachDir(r, Dir.unshare); err != nil {
		return err
	}
	j, err := journal.Open(&r.tree)
	if err != nil {
		return err
	}
	defer j.Close()
	if j.Rebooted() && s.Provenance == task.Restored {
		if err := beforeReplay(r, s); err != nil {
			return err
		}
	}
	if err := replayBackup(r, j); err != nil {
		return err
	}
	if err := eachDir(r, func(d Dir) error { return disown(r, d, s) }); err != nil {
		return err
	}
	if err := rebuildIndex(r, j); err != nil {
		return err
	}
	if err := writeIdentity(r, s.identity()); err != nil {
		return err
	}
	return disk.SyncAll(r.path)
}

func eachDir(r *Root, visit func(Dir) error) error {
	keys, err := r.allKeys()
	if err != nil {
		return err
	}
	for _, key := range keys {
		if err := visit(r.Dir(key)); err != nil {
			return err
		}
	}
	return nil
}

// unshare gives a task its own copy of each hard-linked file that is written in place.
func (d Dir) unshare() error {
	for _, path := range []string{d.file(recordFile), d.file(eventsFile)} {
		if !hardLinked(path) {
			continue
		}
		data, err := disk.ReadFile(path)
		if err != nil {
			return err
		}
		if err := disk.ReplaceFile(path, data); err != nil {
			return err
		}
	}
	return nil
}

// replayBackup redoes the journal, less the tasks that were copied after it and had moved on.
// Turning one of those back would run it again.
func replayBackup(r *Root, j *journal.Journal) error {
	records, err := journaledRecords(r)
	if err != nil {
		return err
	}
	ahead := map[string]bool{}
	for _, record := range records {
		ahead[taskDir(record.Key())] = r.Dir(record.Key()).aheadOf(record)
	}
	return j.Replay(func(o journal.Op) bool {
		dir := taskDirOf(o.Path)
		inAhead := dir != o.Path && ahead[dir]
		return !inAhead && o.Kind != journal.Wake // a hard-linked FIFO leads to the original's supervisor
	})
}

// aheadOf reports whether the stored record is further on in its life than another.
func (d Dir) aheadOf(other *task.Record) bool {
	stored, _, err := d.load()
	if err != nil {
		return false
	}
	started := other.Status == task.Queued && stored.Status != task.Queued
	return started || other.NeedsEnvironment() && !stored.NeedsEnvironment()
}

// disown parts an active task from whatever runs it elsewhere.
func disown(r *Root, d Dir, s survey) error {
	record, _, err := d.load()
	if errors.Is(err, ErrNoTask) || errors.Is(err, ErrDamaged) { // that is for doctor to report
		return nil
	}
	if err != nil || !record.Status.Active() {
		return err
	}
	if alive, err := d.Runtime().Alive(); alive || err != nil { // it runs in this very directory
		return err
	}
	for _, name := range []string{wakeFIFO, relayFIFO, witnessFIFO, unlaunchedMark} {
		if err := disk.Remove(d.file(name)); err != nil {
			return err
		}
	}
	if reason := lossReason(s.Standing, record, r.host); reason != "" {
		if err := disk.Symlink(reason, d.file(disownedMark)); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return mendActiveEvents(r, record)
}

// mendActiveEvents mends a log that was copied later than its record, or in mid-line.
func mendActiveEvents(r *Root, record *task.Record) error {
	c := &checker{root: r, repair: repairer{r}}
	c.checkEvents(record)
	for _, problem := range c.Problems {
		if problem.fix != nil {
			return problem.fix()
		}
	}
	return nil
}

// lossReason says why a running task is lost to a root of that standing, or is empty if it is not.
func lossReason(standing task.Standing, record *task.Record, host Host) string {
	const untouched = "; its processes were left alone"
	if record.Status != task.Running {
		return ""
	}
	switch standing.Provenance {
	case task.Copy:
		return "it was running in the root of which this one was a copy" + untouched
	case task.OtherHost:
		return "it was running on " + standing.HolderName() + " when this root was taken over" + untouched
	case task.Restored:
		here := task.Space{Boot: host.Boot, BootMasked: host.BootMasked}
		if !record.Run.Space.OtherBoot(here) { // else a reboot has ended it, and is the better reason
			return "it was running when this root was moved or backed up" + untouched
		}
	case task.Original, task.IdleCopy:
	}
	return ""
}

// Disowned says why a running task with no supervisor must be settled without a signal to any
// process, or is empty if its processes are this root's. On a foreign root, where it must not
// be settled at all, it returns a ForeignError. Settling the task removes the evidence, so
// check afterwards that the record is still current.
func (o Ownership) Disowned(record *task.Record) (reason string, err error) {
	s, err := surveyRoot(o.root)
	if err != nil {
		return "", err
	}
	if err := s.refusal(); err != nil {
		return "", err
	}
	dir := o.root.Dir(record.Key())
	_ = crash.At("inspect", dir.file(disownedMark)) // a test may hold the caller here, where nothing can fail
	if reason := dir.Runtime().readMarker(disownedMark); reason != "" {
		return reason, nil
	}
	return lossReason(s.Standing, record, o.root.host), nil // in case the adoption cannot be stored
}
