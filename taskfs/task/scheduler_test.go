package task_test

import (
	"flag"
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"tasks/taskfs/task"
	"tasks/taskfs/units"
)

func epoch() time.Time { return time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC) }

// offer is a queued task. Its zero fields take the defaults, in the queue q.
type offer struct {
	owner, queue, parent string
	priority, weight     int
	leases               []string
	ttl                  time.Duration
	after                string
	requires             task.Features
}

func (o offer) record(seq int) *task.Record {
	spec := task.Spec{Queue: "q", Priority: o.priority, Weight: max(o.weight, 1), Leases: o.leases, LeaseTTL: units.Duration(o.ttl)}
	if o.queue != "" {
		spec.Queue = o.queue
	}
	r := task.NewRecord("me"+o.owner, fmt.Sprint("t", seq), spec, epoch())
	r.Seq, r.Parent, r.Requires = int64(seq), o.parent, o.requires
	if o.after != "" {
		r.After = []task.Dependency{{ID: o.after}}
	}
	return r
}

func TestAdmit(t *testing.T) {
	db, def := []string{"db"}, task.DefaultQueue
	for name, test := range map[string]struct {
		queue      task.Queue // both q and default
		ownerLimit int
		running    []offer // t1, t2…, admitted a minute earlier
		offers     []offer
		want       []string // each offer's slots and variables, or why it waits
	}{
		"the lowest free slots": {
			queue: task.Queue{Slots: 4}, running: []offer{{}}, offers: []offer{{weight: 2}, {}, {}},
			want: []string{"[1 2] []", "[3] []", "a slot in queue q (4 of 4 in use)"},
		},
		"slot variables": {
			queue:  task.Queue{Slots: 3, SlotEnv: []task.SlotEnv{{Name: "GPU", Values: []string{"a", "b", "c"}}}},
			offers: []offer{{}, {weight: 2}}, want: []string{"[0] [GPU=a]", "[1 2] [GPU=b,c]"},
		},
		"a paused queue starts not even a child": {
			queue: task.Queue{Slots: 1, Paused: true}, offers: []offer{{queue: def, parent: "p"}},
			want: []string{"queue default, which is paused"},
		},
		"a task that needs an unknown feature is passed over": {
			queue: task.Queue{Slots: 1}, offers: []offer{{requires: task.Features{"warp"}}, {}},
			want: []string{`a newer build of tasks, one with the feature "warp"`, "[0] []"},
		},
		"a queue that needs one starts nothing": {
			queue: task.Queue{Slots: 1, Requires: task.Features{"warp"}}, offers: []offer{{queue: def, parent: "p"}},
			want: []string{`a newer build of tasks, one with the feature "warp"`},
		},
		"a blocked task holds up nobody": {
			queue: task.Queue{Slots: 2}, running: []offer{{leases: db}},
			offers: []offer{{after: "x"}, {leases: db, weight: 2}, {}}, want: []string{"dependency x", "lease db", "[1] []"},
		},
		"all leases or none, across owners and queues": {
			queue: task.Queue{Slots: 2}, running: []offer{{owner: "2", queue: def, leases: db}},
			offers: []offer{{leases: []string{"cache", "db"}}, {leases: []string{"cache"}}}, want: []string{"lease db", "[0] []"},
		},
		"a lease lapses at its expiry, and no sooner": {
			queue:   task.Queue{Slots: 4},
			running: []offer{{leases: db, ttl: time.Minute}, {leases: []string{"tape"}, ttl: time.Minute + 1}},
			offers:  []offer{{leases: db}, {leases: []string{"tape"}}}, want: []string{"[2] []", "lease tape"},
		},
		"the owner limit counts every queue, and children": {
			queue: task.Queue{Slots: 4}, ownerLimit: 2, running: []offer{{}, {queue: def, parent: "t1"}},
			offers: []offer{{}, {owner: "2"}}, want: []string{"the owner_limit of 2 (2 running)", "[1] []"},
		},
		"one child of each task needs no slot of default": {
			queue: task.Queue{Slots: 1}, running: []offer{{queue: def}, {}},
			offers: []offer{{queue: def, parent: "t1"}, {queue: def, parent: "t1"}, {parent: "t2"}, {queue: def, parent: "t2"}},
			want:   []string{"[] []", "a slot in queue default (1 of 1 in use)", "a slot in queue q (1 of 1 in use)", "[] []"},
		},
		"a heavy task is passed while its elders run": {
			queue: task.Queue{Slots: 2}, running: []offer{{}}, offers: []offer{{weight: 2}, {}},
			want: []string{"2 slots in queue q (1 of 2 in use)", "[1] []"},
		},
		"and not once only latecomers are in its way": {
			queue: task.Queue{Slots: 2}, running: []offer{{priority: -1}}, offers: []offer{{weight: 2}, {owner: "2"}, {queue: def}},
			want: []string{"2 slots in queue q (1 of 2 in use)", "a slot in queue q (1 of 2 in use, the rest kept for task t2 of owner me)", "[0] []"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			queues := task.Queues{"q": test.queue, def: test.queue}
			board := task.Scheduler{Queues: queues, OwnerLimit: test.ownerLimit, Now: epoch()}
			for i, o := range test.running {
				if _, block := board.Admit(o.record(i + 1)); block != nil {
					t.Fatalf("t%d waits for %s", i+1, block.Reason)
				}
			}
			board.Now = epoch().Add(time.Minute)
			var got []string
			for i, o := range test.offers {
				if grant, block := board.Admit(o.record(len(test.running) + i + 1)); block != nil {
					got = append(got, block.Reason)
				} else {
					got = append(got, fmt.Sprint(grant.Slots, grant.SlotEnv))
				}
			}
			if !slices.Equal(got, test.want) {
				t.Errorf("got  %q\nwant %q", got, test.want)
			}
		})
	}
}

func TestAShrunkenQueueCountsTheSlotsBeyondItsEnd(t *testing.T) {
	board := task.Scheduler{Queues: task.Queues{"q": {Slots: 2}}, Claims: []task.Claim{{Queue: "q", Slots: []int{2, 3}}}}
	if grant, block := board.Admit(offer{}.record(1)); block == nil {
		t.Errorf("a third task got the slots %v of a queue of two", grant.Slots)
	}
}

// scheduler plays the engine: after each change it offers a new board every queued task.
type scheduler struct {
	queues          task.Queues
	ownerLimit      int
	seq             int
	queued, running []*task.Record
}

func (s *scheduler) submit(o offer) *task.Record {
	s.seq++
	r := o.record(s.seq)
	s.queued = append(s.queued, r)
	s.dispatch()
	return r
}

func (s *scheduler) finishAny(t *rapid.T) {
	i := rapid.IntRange(0, len(s.running)-1).Draw(t, "finished")
	s.running = slices.Delete(s.running, i, i+1)
	s.dispatch()
}

func (s *scheduler) dispatch() {
	board := task.Scheduler{Queues: s.queues, OwnerLimit: s.ownerLimit, Now: epoch()}
	for _, r := range s.running {
		board.Claims = append(board.Claims, r.Claim())
	}
	slices.SortFunc(s.queued, func(a, b *task.Record) int { return a.Rank().Compare(b.Rank()) })
	s.queued = slices.DeleteFunc(s.queued, func(r *task.Record) bool {
		grant, block := board.Admit(r)
		if block == nil {
			must(r.Start(task.Run{Grant: grant}, task.Moment{Time: epoch()}))
			s.running = append(s.running, r)
		}
		return block == nil
	})
}

// use counts what the running tasks hold, without the board's help.
func (s *scheduler) use() map[string]int {
	use := map[string]int{}
	for _, r := range s.running {
		use["owner "+r.Owner]++
		use["queue "+r.Queue] += len(r.Run.Slots)
		for _, slot := range r.Run.Slots {
			use[fmt.Sprint("slot ", r.Queue, slot)]++
		}
		for _, lease := range r.Run.HeldLeases {
			use["lease "+lease]++
		}
		if len(r.Run.Slots) == 0 {
			use["free child "+r.Owner+r.Parent]++
		}
	}
	return use
}

func (s *scheduler) checkBounds(t *rapid.T) {
	use := s.use()
	for _, r := range s.running {
		if !slices.Equal(r.Run.HeldLeases, r.Leases) || slices.ContainsFunc(r.Leases, func(l string) bool { return use["lease "+l] > 1 }) {
			t.Fatalf("%s does not have the leases %v to itself", r.ID, r.Leases)
		}
		if s.ownerLimit > 0 && use["owner "+r.Owner] > s.ownerLimit {
			t.Fatalf("%s is past the owner limit", r.ID)
		}
		rides := len(r.Run.Slots) == 0 && r.Queue == task.DefaultQueue && r.Parent != "" && use["free child "+r.Owner+r.Parent] == 1
		shared := func(slot int) bool {
			return slot >= s.queues[r.Queue].Slots || use[fmt.Sprint("slot ", r.Queue, slot)] > 1
		}
		if !rides && len(r.Run.Slots) != r.Weight || slices.ContainsFunc(r.Run.Slots, shared) {
			t.Fatalf("%s, of weight %d, has the slots %v", r.ID, r.Weight, r.Run.Slots)
		}
	}
}

func needsSeveral(r *task.Record) bool { return r.Weight > 1 || len(r.Leases) > 1 }

func sharesLease(a, b *task.Record) bool {
	return slices.ContainsFunc(a.Leases, func(lease string) bool { return slices.Contains(b.Leases, lease) })
}

// checkNoneWaitsInVain allows a task to wait beside enough free slots only behind one that needs several things.
func (s *scheduler) checkNoneWaitsInVain(t *rapid.T) {
	use := s.use()
	for i, r := range s.queued {
		free := s.queues[r.Queue].Slots - use["queue "+r.Queue]
		switch {
		case slices.ContainsFunc(r.Leases, func(l string) bool { return use["lease "+l] > 0 }):
		case s.ownerLimit > 0 && use["owner "+r.Owner] == s.ownerLimit:
		case slices.ContainsFunc(s.queued[:i], func(ahead *task.Record) bool { return needsSeveral(ahead) && sharesLease(ahead, r) }):
		case r.Queue == task.DefaultQueue && r.Parent != "" && use["free child "+r.Owner+r.Parent] == 0:
			t.Fatalf("%s needs no slot, but waits", r.ID)
		case r.Weight > free:
		case !slices.ContainsFunc(s.queued[:i], func(ahead *task.Record) bool {
			return needsSeveral(ahead) && ahead.Queue == r.Queue && (ahead.Weight > free || len(ahead.Leases) > 0 || s.ownerLimit > 0)
		}):
			t.Fatalf("%s, of weight %d, waits beside %d free slots", r.ID, r.Weight, free)
		}
	}
}

// checkSeeded is rapid.Check with the same cases on every run, unless -rapid.seed is given.
func checkSeeded(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		if err := seed.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, property)
}

func TestAdmissionKeepsEveryBoundAndWastesNoSlot(t *testing.T) {
	checkSeeded(t, func(t *rapid.T) {
		slots, names := rapid.IntRange(1, 4), []string{task.DefaultQueue, "q"}
		s := &scheduler{queues: task.Queues{}, ownerLimit: rapid.IntRange(0, 4).Draw(t, "owner limit")}
		for _, name := range names {
			s.queues[name] = task.Queue{Slots: slots.Draw(t, "slots")}
		}
		t.Repeat(map[string]func(*rapid.T){
			"submit": func(t *rapid.T) {
				for range rapid.IntRange(1, 3).Draw(t, "tasks") {
					queue := rapid.SampledFrom(names).Draw(t, "queue")
					s.submit(offer{
						queue: queue, weight: rapid.IntRange(1, s.queues[queue].Slots).Draw(t, "weight"),
						owner:    rapid.SampledFrom([]string{"", "2"}).Draw(t, "owner"),
						parent:   rapid.SampledFrom([]string{"", "a", "b"}).Draw(t, "parent"),
						priority: rapid.IntRange(-1, 1).Draw(t, "priority"),
						leases:   rapid.SampledFrom([][]string{nil, nil, {"db"}, {"Tape 1"}, {"Tape 1", "db"}}).Draw(t, "leases"),
					})
				}
			},
			"finish": func(t *rapid.T) {
				if len(s.running) > 0 {
					s.finishAny(t)
				}
			},
			"": func(t *rapid.T) {
				s.checkBounds(t)
				s.checkNoneWaitsInVain(t)
			},
		})
		for len(s.running) > 0 {
			s.finishAny(t)
		}
		if len(s.queued) > 0 {
			t.Fatalf("nothing runs, and %s is still queued", s.queued[0].ID)
		}
	})
}

// Light tasks never stop coming. Once a heavy one's elders have ended, it starts after at
// most as many more endings as there are slots.
func TestAHeavyTaskIsNotStarved(t *testing.T) {
	checkSeeded(t, func(t *rapid.T) {
		slots := rapid.IntRange(2, 6).Draw(t, "slots")
		s, weights := &scheduler{queues: task.Queues{"q": {Slots: slots}}}, rapid.IntRange(1, slots)
		for range rapid.IntRange(1, 8).Draw(t, "elders") {
			s.submit(offer{weight: weights.Draw(t, "weight")})
		}
		heavy := s.submit(offer{weight: rapid.IntRange(2, slots).Draw(t, "heavy")})
		isElder := func(r *task.Record) bool { return r.Seq < heavy.Seq }
		for passed := 0; heavy.Status == task.Queued; {
			s.submit(offer{})
			if !slices.ContainsFunc(slices.Concat(s.running, s.queued), isElder) {
				passed++
			}
			if passed > slots {
				t.Fatalf("%d tasks ended, and the heavy one still waits", passed)
			}
			s.finishAny(t)
		}
	})
}

// Tasks that each want one of its leases or slots never stop coming, in its queue and another.
func TestATaskThatNeedsSeveralThingsIsNotStarved(t *testing.T) {
	checkSeeded(t, func(t *rapid.T) {
		s := &scheduler{queues: task.Queues{"q": {Slots: 3}, "other": {Slots: 3}}}
		rivals := rapid.SampledFrom([]offer{{}, {leases: []string{"a"}}, {queue: "other", leases: []string{"a"}}, {queue: "other", leases: []string{"b"}}})
		for range rapid.IntRange(1, 6).Draw(t, "elders") {
			s.submit(rivals.Draw(t, "elder"))
		}
		needs := []offer{{leases: []string{"a", "b"}}, {leases: []string{"a"}, weight: 2}, {leases: []string{"a", "b"}, weight: 3}}
		needy := s.submit(rapid.SampledFrom(needs).Draw(t, "needy"))
		isElder := func(r *task.Record) bool { return r.Seq < needy.Seq }
		// The first to start ends first. So once its elders have gone, all in its way end within one round of the slots.
		for ended := 0; needy.Status == task.Queued; {
			if !slices.ContainsFunc(slices.Concat(s.running, s.queued), isElder) {
				ended++
			}
			for range 3 {
				s.submit(rivals.Draw(t, "rival"))
			}
			if ended > 6 {
				t.Fatalf("%d tasks ended, and it still waits", ended)
			}
			s.running = s.running[1:]
			s.dispatch()
		}
	})
}
