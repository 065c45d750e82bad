package journal

import (
	"slices"

	"tasks/taskfs/disk"
)

// inLanes is each, except that the lanes of a run of ops go side by side.
func inLanes(ops []Op, step func(Op) error) error {
	for len(ops) > 0 {
		inLane := ops[0].Lane != ""
		length := slices.IndexFunc(ops, func(o Op) bool { return (o.Lane != "") != inLane })
		if length < 0 {
			length = len(ops)
		}
		err := disk.InParallel(byLane(ops[:length]), disk.SomeWorkers, func(lane []Op) error { return each(lane, step) })
		if err != nil {
			return err
		}
		ops = ops[length:]
	}
	return nil
}

func byLane(ops []Op) (lanes [][]Op) {
	places := map[string]int{}
	for _, o := range ops {
		place, known := places[o.Lane]
		if !known {
			place = len(lanes)
			places[o.Lane] = place
			lanes = append(lanes, nil)
		}
		lanes[place] = append(lanes[place], o)
	}
	return lanes
}
