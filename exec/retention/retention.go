// Package retention is the helper that removes old tasks. One runs at a time, detached, so that nobody
// waits for it. It chooses with no lock, and removes as prune does: in transactions, each of which
// checks its tasks again.
package retention

import (
	"errors"
	"slices"
	"time"

	"tasks/exec/engine"
	"tasks/taskfs"
	"tasks/taskfs/disk"
	"tasks/taskfs/task"
)

const (
	// batchSize is how many tasks go in one transaction.
	batchSize = 50
	// readingTime is how long a finished task is kept at the least, for a caller who has yet to pin it.
	readingTime = 2 * time.Second
	// After a pass the helper rests, for restFactor times as long as it took to choose.
	restFactor   = 20
	shortestRest = time.Second
	// retryTime is when a task that could not be removed is looked at again.
	retryTime = time.Minute
)

// Main is the whole life of the helper. It makes passes for as long as another is due.
func Main(dir string) error {
	e, err := engine.InheritRetention(dir)
	if err != nil {
		return err
	}
	pins := e.Root().NewPins()
	defer pins.Close()
	for {
		settings, due := e.Retention.Due()
		if !due {
			return nil
		}
		p := &pass{engine: e, find: e.Finder(), pins: pins, now: time.Now()}
		p.Retention = settings
		rest, err := p.run()
		if err != nil {
			return err
		}
		time.Sleep(rest)
	}
}

// pass is one look at the finished tasks of all owners.
type pass struct {
	taskfs.RetentionMark
	engine *engine.Engine
	find   engine.Finder
	pins   *taskfs.Pins
	now    time.Time
}

// finishedTask is all that a pass keeps of a record, since there may be very many.
type finishedTask struct {
	taskfs.Ref
	at    time.Time
	bytes int64
}

func (p *pass) run() (rest time.Duration, err error) {
	p.Finished = p.find.EverFinished()
	expired := p.choose(p.scan())
	rest = max(restFactor*time.Since(p.now), shortestRest)
	err = p.find.Err()
	if err == nil {
		err = p.remove(expired)
	}
	if err != nil {
		p.lookAgainAt(time.Now().Add(retryTime))
	}
	if soon := time.Until(p.Next); soon <= readingTime {
		rest = max(rest, soon)
	}
	// The mark is left after an error too, or every invocation would try again.
	markErr := p.engine.Root().Retention().Mark(p.RetentionMark)
	return rest, errors.Join(err, markErr)
}

func (p *pass) lookAgainAt(t time.Time) {
	if p.Next.IsZero() || t.Before(p.Next) {
		p.Next = t
	}
}

// scan lists the finished tasks that the settings may concern, in the order in which they finished.
func (p *pass) scan() (finished []finishedTask) {
	var sets []taskfs.Set
	for _, owner := range p.find.Owners() {
		sets = append(sets, taskfs.AllOf(owner))
	}
	for ref := range p.find.Oldest(sets...) {
		record, err := p.find.Load(ref.Key)
		if err != nil || record.Seq != ref.Seq { // one that is damaged is doctor's business
			continue
		}
		soonest := record.CreatedAt.Add(time.Duration(p.KeepFor))
		misdated := record.CreatedAt.After(time.Now()) // by a clock that has since been set back
		if p.KeepBytes == 0 && soonest.After(p.now) && !misdated {
			p.lookAgainAt(soonest) // neither this task nor a later one can have expired
			break
		}
		dir := p.engine.Root().Dir(ref.Key)
		if record.Status.Active() || record.Worktree != nil && dir.HasWorktree() { // that may be the only copy of the work
			continue
		}
		t := finishedTask{Ref: ref, at: record.FinishedAt}
		if p.KeepBytes != 0 {
			t.bytes = disk.Usage(dir.Path())
		}
		finished = append(finished, t)
	}
	slices.SortStableFunc(finished, func(a, b finishedTask) int { return a.at.Compare(b.at) })
	return finished
}

// choose returns the tasks that are to go. The last to finish never goes for its size.
func (p *pass) choose(finished []finishedTask) (expired []taskfs.Ref) {
	excess := -int64(p.KeepBytes)
	for _, t := range finished {
		excess += t.bytes
	}
	for i, t := range finished {
		keep := max(time.Duration(p.KeepFor), readingTime)
		if excess > 0 && i < len(finished)-1 {
			keep = readingTime
		} else if p.KeepFor == 0 {
			break
		}
		switch until := t.at.Add(keep); {
		case until.After(p.now):
			p.lookAgainAt(until)
		case p.pins.HeldByOthers(t.Seq) || !p.isRemovable(t.Key):
			p.lookAgainAt(p.now.Add(retryTime))
		default:
			expired = append(expired, t.Ref)
			excess -= t.bytes
		}
	}
	return expired
}

func (p *pass) isRemovable(key task.Key) bool {
	record, err := p.find.Load(key)
	return err == nil && p.find.CheckRemovable(record) == nil
}

// remove stops early if the settings change, so that a mistaken one can be taken back.
func (p *pass) remove(expired []taskfs.Ref) error {
	root := p.engine.Root()
	for batch := range slices.Chunk(expired, batchSize) {
		if config, err := root.Settings().Config(); err != nil || config.Retention != p.Retention {
			p.lookAgainAt(p.now)
			return err
		}
		keys := make([]task.Key, len(batch))
		for i, ref := range batch {
			keys[i] = ref.Key
		}
		stillChosen := func(record *task.Record, refusal error) bool { // its id may be another's by now
			return refusal == nil && slices.Contains(batch, taskfs.RefOf(record)) && !p.pins.HeldByOthers(record.Seq)
		}
		if _, err := p.engine.Remove(engine.Unread(keys), false, stillChosen); err != nil {
			return err
		}
	}
	return root.Sweep() // what a helper that was killed left in tmp/
}
