package exec

import (
	"slices"
	"strings"
	"time"

	"tasks/exec/engine"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// LeaseService shows and releases leases.
type LeaseService struct{ *session }

// Lease is a lease that is held.
type Lease struct {
	Name      string    `json:"name"`
	ID        string    `json:"task_id"`
	Owner     string    `json:"owner"`
	Since     time.Time `json:"acquired_at"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
}

// List lists the leases that any owner's tasks hold, by name.
func (s LeaseService) List() ([]Lease, error) {
	running, err := s.root.RunningAtOnce()
	if err != nil {
		return nil, err
	}
	leases := []Lease{}
	for _, run := range running {
		if len(run.Leases) == 0 {
			continue
		}
		t, err := s.observe(run.Key)
		s.engine.WarnUnlessRemoved(err)
		if err != nil || t.Status != task.Running {
			continue
		}
		for _, name := range t.record.Run.HeldLeases {
			if claim := t.record.Claim(); claim.Holds(name, time.Now()) {
				leases = append(leases, Lease{name, t.ID, t.Owner, t.StartedAt, claim.LeasesExpire})
			}
		}
	}
	slices.SortFunc(leases, func(a, b Lease) int { return strings.Compare(a.Name, b.Name) })
	return leases, nil
}

// Release drops a lease that the task which the caller is inside still holds, and
// reports whether it did. One that has passed to another task is left alone.
func (s LeaseService) Release(name string) (released bool, err error) {
	key, err := s.inside("lease release")
	if err != nil {
		return false, err
	}
	err = s.onKey(key, func(tx *engine.Tx, record *task.Record) error {
		if !slices.Contains(record.Leases, name) {
			return fault.Refusedf("task %s never held the lease %s", record.ID, textutil.Quote(name))
		}
		if record.Status != task.Running {
			return nil
		}
		claim := record.Claim()
		released = claim.Holds(name, tx.Now.Time)
		record.Run.HeldLeases = slices.DeleteFunc(record.Run.HeldLeases, func(held string) bool { return held == name })
		tx.Save(record)
		return nil
	})
	return released, err
}
