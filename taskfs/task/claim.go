package task

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"slices"
	"time"
)

// Grant is what a task holds while it runs.
type Grant struct {
	Slots        []int     `json:"slots,omitempty"` // none for a child that rides on its parent
	SlotEnv      []string  `json:"slot_env,omitempty"`
	HeldLeases   []string  `json:"leases,omitempty"`
	LeasesExpire time.Time `json:"leases_expire_at,omitzero"`
	Placement              // as its queue had it then
}

// Rank orders tasks in a queue: higher priority first, then oldest first.
type Rank struct {
	Priority int
	Seq      int64
}

// Compare is negative if r goes before other.
func (r Rank) Compare(other Rank) int {
	return cmp.Or(cmp.Compare(other.Priority, r.Priority), cmp.Compare(r.Seq, other.Seq))
}

// Claim is as much of a running task as admission needs to know. Queue and lease
// names are in the form of FileName.
type Claim struct {
	Key Key
	Rank
	Queue        string
	Slots        []int
	RidesOn      Key // the parent whose one free child this is
	Leases       []string
	LeasesExpire time.Time
}

// Rank is the task's place in its queue.
func (r *Record) Rank() Rank { return Rank{r.Priority, r.Seq} }

// Demand is all that the scheduler's bounds may know of a queued task. So when one task is
// blocked, every later one with the same Demand is too, and need not be looked at.
type Demand struct {
	Queue  string
	Owner  string
	Leases []string
	Weight int
	// RidesOn is the parent whose one free child the task could be, running without a slot.
	RidesOn string
	Space   Space // where it was submitted
}

// Demand is what the task needs in order to start.
func (r *Record) Demand() Demand {
	demand := Demand{Queue: r.Queue, Owner: r.Owner, Leases: r.Leases, Weight: r.Weight, Space: r.Caller.Space}
	if r.Queue == DefaultQueue {
		demand.RidesOn = r.Parent
	}
	return demand
}

// Lane is the same for equal demands on one queue. The index stores it, so its value for a
// given task must never change.
func (d Demand) Lane() uint64 {
	text := fmt.Sprintf("%q %q %d {%s %d %d}%s", d.Owner, d.Leases, d.Weight, d.Space.Boot, d.Space.Namespace, d.Space.Born, d.RidesOn)
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(text)) // a hash cannot fail
	return hash.Sum64()
}

// Claim describes a running task.
func (r *Record) Claim() Claim { return r.claim(r.Run.Grant) }

func (r *Record) claim(grant Grant) Claim {
	claim := Claim{Key: r.Key(), Rank: r.Rank(), Queue: FileName(r.Queue), Slots: grant.Slots, LeasesExpire: grant.LeasesExpire}
	if len(grant.Slots) == 0 {
		claim.RidesOn = r.Sibling(r.Parent)
	}
	for _, lease := range grant.HeldLeases {
		claim.Leases = append(claim.Leases, FileName(lease))
	}
	return claim
}

// Holds reports whether the claim includes a lease at the given time.
func (c *Claim) Holds(lease string, now time.Time) bool {
	return len(c.Leases) > 0 && (c.LeasesExpire.IsZero() || now.Before(c.LeasesExpire)) && slices.Contains(c.Leases, FileName(lease))
}

// KnownTo names the task to an owner, who may not be its own.
func (r *Record) KnownTo(owner string) string {
	if owner == r.Owner {
		return r.ID
	}
	return r.ID + " of owner " + r.Owner
}
