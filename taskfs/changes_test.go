package taskfs

import (
	"reflect"
	"testing"
	"time"

	"tasks/taskfs/task"
)

func TestChangesAreDerived(t *testing.T) {
	later := time.Now().Add(time.Hour)
	queued := func(*task.Record) {}
	running := func(r *task.Record) {
		r.Status = task.Running
		r.Run = &task.Run{Token: "token", Grant: task.Grant{Slots: []int{0}, HeldLeases: []string{"gpu"}}}
	}
	delayed := func(r *task.Record) { r.NotBefore = later }
	bound := func(r *task.Record) { r.Bind = &task.Binding{} }
	finished := func(r *task.Record) { r.Status = task.Completed }
	hookDue := func(r *task.Record) {
		finished(r)
		r.OnFinishIsDue = true
	}
	for name, test := range map[string]struct {
		before, after func(*task.Record)
		want          Changes
	}{
		"unchanged":        {queued, queued, Changes{}},
		"started":          {queued, running, Changes{}},
		"reprioritized":    {queued, func(r *task.Record) { r.Priority++ }, Changes{Schedule: true}},
		"left its queue":   {queued, finished, Changes{Schedule: true}},
		"delayed":          {queued, delayed, Changes{Schedule: true, Timers: true}},
		"due":              {delayed, func(r *task.Record) { r.NotBefore = time.Time{} }, Changes{Schedule: true, Timers: true}},
		"left while held":  {delayed, finished, Changes{Timers: true}},
		"bound, started":   {bound, running, Changes{Timers: true}},
		"stopping":         {running, func(r *task.Record) { r.Run.KillAt = 5 }, Changes{}},
		"released a lease": {running, func(r *task.Record) { r.Run.HeldLeases = nil }, Changes{Schedule: true}},
		"requeued":         {running, func(r *task.Record) { r.Status = task.Queued }, Changes{Schedule: true}},
		"ended":            {running, hookDue, Changes{Schedule: true, Hooks: true}},
		"hook started":     {hookDue, func(r *task.Record) { r.OnFinishIsDue = false }, Changes{}},
	} {
		t.Run(name, func(t *testing.T) {
			inTransaction(t, func(tx *Tx) error {
				record := task.NewRecord("owner", "id", task.Spec{Queue: "q", Weight: 1}, time.Now())
				test.before(record)
				tx.Add(record)
				tx.TakeChanges()
				test.after(record)
				tx.Save(record)
				if got := tx.TakeChanges(); !reflect.DeepEqual(got, test.want) {
					t.Errorf("got %+v, want %+v", got, test.want)
				}
				return nil
			})
		})
	}
}

func TestChangesThatCallForScheduling(t *testing.T) {
	for name, step := range map[string]func(*Tx) error{
		"SetQueues":   func(tx *Tx) error { tx.SetQueues(task.Queues{}); return nil },
		"SetSettings": func(tx *Tx) error { return tx.SetSettings(task.Settings{}) },
		"Evict": func(tx *Tx) error {
			tx.Evict(Running{})
			return nil
		},
		"Add": func(tx *Tx) error {
			tx.Add(task.NewRecord("owner", "id", task.Spec{Queue: "q"}, time.Now()))
			return nil
		},
	} {
		inTransaction(t, func(tx *Tx) error {
			err := step(tx)
			first := tx.TakeChanges()
			second := tx.TakeChanges()
			if !reflect.DeepEqual(first, Changes{Schedule: true}) || !reflect.DeepEqual(second, Changes{}) {
				t.Errorf("after %s came %+v, then %+v", name, first, second)
			}
			return err
		})
	}
}

// inTransaction runs decide on a new root.
func inTransaction(t *testing.T, decide func(*Tx) error) {
	t.Helper()
	root, err := Open(t.TempDir()+"/root", Host{Boot: "boot"})
	if err != nil {
		t.Fatal(err)
	}
	if err := root.Create(); err != nil {
		t.Fatal(err)
	}
	if err := root.Update(decide); err != nil {
		t.Fatal(err)
	}
}
