package journal

import (
	"slices"

	"tasks/taskfs/parallel"
)

// A large entry is quicker if its ops go side by side. Those of one lane keep their order, and an
// op with no lane keeps its place. Preparing shows nothing, so it always goes by lanes.

// Order is how an entry is published.
type Order int

// InLanes is for an entry whose readers do not mind which lane shows first.
const (
	InOrder Order = iota
	InLanes
)

// fewOps is as many as are not worth sorting into lanes.
const fewOps = 32

// carryOut takes a step for each op.
func (t *Tree) carryOut(ops []Op, order Order, step func(Op) error) error {
	if order == InOrder || t.Lane == nil || len(ops) <= fewOps {
		return each(ops, step)
	}
	for len(ops) > 0 {
		inLane := t.Lane(ops[0].Path) != ""
		length := slices.IndexFunc(ops, func(o Op) bool { return (t.Lane(o.Path) != "") != inLane })
		if length < 0 {
			length = len(ops)
		}
		lanes := t.byLane(ops[:length])
		err := parallel.Each(len(lanes), parallel.DriveWorkers, func(i int) error { return each(lanes[i], step) })
		if err != nil {
			return err
		}
		ops = ops[length:]
	}
	return nil
}

func (t *Tree) byLane(ops []Op) (lanes [][]Op) {
	places := map[string]int{}
	for _, o := range ops {
		lane := t.Lane(o.Path)
		place, known := places[lane]
		if !known {
			place = len(lanes)
			places[lane] = place
			lanes = append(lanes, nil)
		}
		lanes[place] = append(lanes[place], o)
	}
	return lanes
}
