package taskfs

import (
	"slices"
	"strings"

	"tasks/taskfs/task"
)

// Room is who may start in a queue.
type Room int

// A queue has room for nobody, only for children that need no slot, or for anyone.
const (
	RoomForNone Room = iota
	RoomForRiders
	RoomForAny
)

// lane is the tasks of one queue that every bound treats alike; see runnablePage.
type lane struct{ queue, name string }

// lanePage is a page of the runnable set. Pages of one rank span the same tasks.
type lanePage struct {
	lane
	rank string
}

type candidate struct {
	Ref
	lane
}

// runnableWalk is one pass over the runnable tasks.
type runnableWalk struct {
	view    *View
	rooms   map[string]Room // of the queues that have both room and runnable tasks
	blocked map[lane]bool
	pages   []lanePage // still to be read, in order of rank
}

// Runnable calls try for each task that only capacity holds back, in order of rank across all
// queues. It skips a queue for which room, given the queue's file name, reports none. Once
// try reports false, it skips the rest of that task's lane.
func (v *View) Runnable(room func(queue string) Room, try func(task.Key) bool) {
	w := v.newRunnableWalk(room)
	for len(w.pages) > 0 {
		for _, c := range w.nextRank() {
			if !w.open(c.lane) {
				continue
			}
			w.blocked[c.lane] = !try(c.Key)
			w.rooms[c.queue] = room(c.queue)
			if w.rooms[c.queue] == RoomForNone {
				delete(w.rooms, c.queue)
			}
			if len(w.rooms) == 0 {
				return
			}
		}
	}
}

func (v *View) newRunnableWalk(room func(queue string) Room) *runnableWalk {
	w := &runnableWalk{view: v, rooms: map[string]Room{}, blocked: map[lane]bool{}}
	for _, queue := range v.index.Subsets(runnableKind) {
		queueRoom := room(queue)
		if queueRoom == RoomForNone {
			continue
		}
		for _, name := range v.index.Pages(runnableKind + "/" + queue) {
			if v.allDeferred(name) {
				continue
			}
			cut := strings.LastIndexByte(name, '.') + 1
			w.rooms[queue] = queueRoom
			w.pages = append(w.pages, lanePage{lane{queue, name[cut:]}, name[:cut]})
		}
	}
	slices.SortStableFunc(w.pages, func(a, b lanePage) int { return strings.Compare(a.rank, b.rank) })
	return w
}

// allDeferred reports whether every task that a runnable page could hold has been stopped.
func (v *View) allDeferred(pageName string) bool {
	_, rest, _ := strings.Cut(pageName, ".")
	page, _, _ := strings.Cut(rest, ".")
	first := number(page) << pageBits
	return v.deferredStops().covering(first, first+1<<pageBits-1) != nil
}

func (w *runnableWalk) open(l lane) bool {
	room := w.rooms[l.queue]
	return !w.blocked[l] && (room == RoomForAny || room == RoomForRiders && strings.HasPrefix(l.name, riderLane))
}

// nextRank merges the open lanes' pages of the first rank that is left.
func (w *runnableWalk) nextRank() (candidates []candidate) {
	for rank := w.pages[0].rank; len(w.pages) > 0 && w.pages[0].rank == rank; w.pages = w.pages[1:] {
		if p := w.pages[0]; w.open(p.lane) {
			refs := w.view.refs(runnableKind+"/"+p.queue, rank+p.name)
			refs = slices.DeleteFunc(refs, w.view.StopIsDeferred)
			candidates = slices.Grow(candidates, len(refs))
			for _, ref := range refs {
				candidates = append(candidates, candidate{ref, p.lane})
			}
		}
	}
	slices.SortFunc(candidates, func(a, b candidate) int { return bySeq(a.Ref, b.Ref) })
	return candidates
}
