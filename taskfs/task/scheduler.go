package task

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"tasks/taskfs/textutil"
)

// BlockKind is a kind of reason why a task may not start.
type BlockKind int

// The kinds, in the order in which they are tried. The first two concern the task alone,
// and the others every task with the same Demand.
const (
	BlockTaskFeature BlockKind = iota + 1
	BlockHeld
	BlockQueueFeature
	BlockPaused
	BlockLease
	BlockOwner
	BlockSlots
)

// Block is why a task may not start now.
type Block struct {
	Kind   BlockKind
	Reason string // completes "waiting for …"
	Holder *Claim // of the lease
}

// BlocksLane reports whether the later tasks with the same Demand are blocked too.
func (b *Block) BlocksLane() bool { return b.Kind > BlockHeld }

// Scheduler decides who may start, from what is running and the bounds on it at one moment.
type Scheduler struct {
	Queues     Queues
	OwnerLimit int
	Claims     []Claim
	Now        time.Time
	reservers  []*Record // the blocked tasks whose slots and leases are kept for them
}

// Admit decides whether a queued task may start, and if so enters its claim.
// Tasks must be offered in Rank order.
func (s *Scheduler) Admit(r *Record) (Grant, *Block) {
	if block := s.Block(r); block != nil {
		s.Defer(r, block)
		return Grant{}, block
	}
	grant := s.grant(r)
	s.Claims = append(s.Claims, r.claim(grant))
	return grant, nil
}

// Block says why a queued task may not start, or is nil. It changes nothing.
func (s *Scheduler) Block(r *Record) *Block {
	if feature := r.Requires.Unsupported(); feature != "" {
		return featureBlock(BlockTaskFeature, feature)
	}
	if why := r.Precondition(); why != "" {
		return &Block{Kind: BlockHeld, Reason: why}
	}
	return s.DemandBlock(r.Demand(), r.Rank())
}

// DemandBlock says why a demand cannot be met, or is nil.
func (s *Scheduler) DemandBlock(d Demand, rank Rank) *Block {
	if block := s.queueBlock(d.Queue); block != nil {
		return block
	}
	if block := s.leaseBlock(d, rank); block != nil {
		return block
	}
	if block := s.ownerBlock(d); block != nil {
		return block
	}
	return s.slotBlock(d, rank)
}

// Defer notes that a task is blocked. Tasks must come in Rank order.
//
// One that needs several things at once would starve if each were taken as it fell free.
// Others may pass it for as long as it could not start anyway. But once only tasks that rank
// behind it are in its way, its slots and leases are kept for it.
func (s *Scheduler) Defer(r *Record, block *Block) {
	needsSeveral := r.Weight > 1 || len(r.Leases) > 1
	if needsSeveral && block.Kind >= BlockLease && s.onlyLatecomersBlock(r) {
		s.reservers = append(s.reservers, r)
	}
}

// Closed reports whether a queue starts nothing at all.
func (s *Scheduler) Closed(queue string) bool { return s.queueBlock(queue) != nil }

// Full reports whether no further task can be given a slot of the queue.
func (s *Scheduler) Full(queue string) bool {
	last := Rank{Priority: math.MinInt}
	kept, _ := s.keptSlots(queue, last)
	return len(s.Taken(queue))+kept >= s.Queues.Get(queue).Slots
}

// Taken lists the slots of a queue that are in use.
func (s *Scheduler) Taken(queue string) (slots []int) {
	name := FileName(queue)
	for i := range s.Claims {
		if s.Claims[i].Queue == name {
			slots = append(slots, s.Claims[i].Slots...)
		}
	}
	return slots
}

// freeSlots returns up to want of the lowest free slots. A queue that was made
// smaller still counts the slots in use beyond its new end.
func (s *Scheduler) freeSlots(queue string, want int) (free []int) {
	taken := s.Taken(queue)
	slices.Sort(taken)
	want = min(want, s.Queues.Get(queue).Slots-len(taken))
	for slot := 0; len(free) < want; slot++ {
		if _, used := slices.BinarySearch(taken, slot); !used {
			free = append(free, slot)
		}
	}
	return free
}

// onlyLatecomersBlock reports whether r could start if the tasks that rank behind it were gone.
func (s *Scheduler) onlyLatecomersBlock(r *Record) bool {
	elders := *s
	elders.Claims = slices.DeleteFunc(slices.Clone(s.Claims), func(c Claim) bool { return c.Compare(r.Rank()) > 0 })
	return elders.DemandBlock(r.Demand(), r.Rank()) == nil
}

// keptSlots counts the slots of a queue that are kept for tasks ahead of a rank, and names the first of those.
func (s *Scheduler) keptSlots(queue string, rank Rank) (kept int, first *Record) {
	for _, r := range s.reservers {
		if r.Queue == queue && r.Rank().Compare(rank) < 0 {
			kept += r.Weight
			first = cmp.Or(first, r)
		}
	}
	return kept, first
}

func (s *Scheduler) grant(r *Record) Grant {
	queue := s.Queues.Get(r.Queue)
	grant := Grant{HeldLeases: slices.Clone(r.Leases), Placement: queue.Placement}
	if r.LeaseTTL > 0 {
		grant.LeasesExpire = s.Now.Add(time.Duration(r.LeaseTTL))
	}
	if !s.rides(r.Demand()) {
		grant.Slots = s.freeSlots(r.Queue, r.Weight)
		grant.SlotEnv = queue.variables(grant.Slots)
	}
	return grant
}

// rides reports whether the demand is that of a child whose parent has no free child yet.
func (s *Scheduler) rides(d Demand) bool {
	if d.RidesOn == "" {
		return false
	}
	parent := KeyOf(d.Owner, d.RidesOn)
	return !slices.ContainsFunc(s.Claims, func(c Claim) bool { return c.RidesOn == parent })
}

func featureBlock(kind BlockKind, feature Feature) *Block {
	return &Block{Kind: kind, Reason: "a newer build of tasks, one with the feature " + textutil.Quote(string(feature))}
}

func (s *Scheduler) queueBlock(name string) *Block {
	queue := s.Queues.Get(name)
	if feature := queue.Requires.Unsupported(); feature != "" {
		return featureBlock(BlockQueueFeature, feature)
	}
	if queue.Paused {
		return &Block{Kind: BlockPaused, Reason: fmt.Sprintf("queue %s, which is paused", name)}
	}
	return nil
}

func (s *Scheduler) leaseBlock(d Demand, rank Rank) *Block {
	for _, lease := range d.Leases {
		for i := range s.Claims {
			if claim := &s.Claims[i]; claim.Holds(lease, s.Now) {
				return &Block{Kind: BlockLease, Reason: "lease " + lease, Holder: claim}
			}
		}
		for _, r := range s.reservers {
			if r.Rank().Compare(rank) < 0 && slices.Contains(r.Leases, lease) {
				return &Block{Kind: BlockLease, Reason: "lease " + lease + ", kept for task " + r.KnownTo(d.Owner)}
			}
		}
	}
	return nil
}

func (s *Scheduler) ownerBlock(d Demand) *Block {
	if s.OwnerLimit == 0 {
		return nil
	}
	name, running := FileName(d.Owner), 0
	for i := range s.Claims {
		if owner, _ := s.Claims[i].Key.Split(); owner == name {
			running++
		}
	}
	if running < s.OwnerLimit {
		return nil
	}
	return &Block{Kind: BlockOwner, Reason: fmt.Sprintf("the owner_limit of %d (%d running)", s.OwnerLimit, running)}
}

func (s *Scheduler) slotBlock(d Demand, rank Rank) *Block {
	if s.rides(d) {
		return nil
	}
	taken, slots := len(s.Taken(d.Queue)), s.Queues.Get(d.Queue).Slots
	remark := ""
	if taken+d.Weight <= slots {
		kept, first := s.keptSlots(d.Queue, rank)
		if taken+kept+d.Weight <= slots {
			return nil
		}
		remark = ", the rest kept for task " + first.KnownTo(d.Owner)
	}
	wanted := "a slot"
	if d.Weight > 1 {
		wanted = fmt.Sprintf("%d slots", d.Weight)
	}
	return &Block{Kind: BlockSlots, Reason: fmt.Sprintf("%s in queue %s (%d of %d in use%s)", wanted, d.Queue, taken, slots, remark)}
}
