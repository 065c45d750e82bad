package exec

import "tasks/taskfs"

// Pin keeps tasks from retention until unpin is called. It is for a caller who will come back to
// them, perhaps after a slower task or a slow reader.
func (s *session) Pin(tasks ...*Task) (unpin func()) {
	pins := s.root.NewPins()
	addPins(pins, tasks)
	return pins.Close
}

func addPins(pins *taskfs.Pins, tasks []*Task) {
	seqs := make([]int64, len(tasks))
	for i, t := range tasks {
		seqs[i] = t.record.Seq
	}
	pins.Add(seqs)
}
