package taskfs

import "tasks/taskfs/task"

// Places numbers the tasks that only capacity holds back: from 1 in each queue, in the order in
// which they would start. It reads no record.
func (v *View) Places() map[task.Key]int {
	places := map[task.Key]int{}
	lengths := map[string]int{}
	w := v.newRunnableWalk(func(string) Room { return RoomForAny })
	for len(w.pages) > 0 {
		for _, c := range w.nextRank() {
			lengths[c.queue]++
			places[c.Key] = lengths[c.queue]
		}
	}
	return places
}
