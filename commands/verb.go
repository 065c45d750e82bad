package commands

import (
	"context"
	"slices"

	"tasks/taskfs/fault"
	"tasks/taskfs/textutil"
)

// verb is one command, as parsed, run and documented.
type verb struct {
	name    string
	aliases []string
	group   string // its heading in the help
	args    string // its arguments, as the usage line shows them
	summary string
	details string
	example string

	least, most int  // how many arguments it takes
	takesTail   bool // all from its first argument on is another program's
	flags       []*option
	subverbs    []*verb // the first is the default
	run         action
}

type action func(ctx context.Context, args []string) error

// many is verb.most for no limit.
const many = -1

// The headings of the help.
const (
	groupEveryday = "Everyday"
	groupSteering = "Steering"
	groupQueues   = "Queues"
	groupAgents   = "Agents and workers"
	groupUpkeep   = "Upkeep"
)

func (v *verb) subverb(name string) *verb {
	i := slices.IndexFunc(v.subverbs, func(sub *verb) bool { return sub.name == name || slices.Contains(sub.aliases, name) })
	if i < 0 {
		return nil
	}
	return v.subverbs[i]
}

func (v *verb) checkArgs(path string, args []string) error {
	var problem *fault.Error
	switch {
	case len(args) < v.least:
		problem = fault.Invalidf("%s needs more arguments", path)
	case v.most != many && len(args) > v.most:
		problem = fault.Invalidf("unexpected argument %s", textutil.Quote(args[v.most]))
	default:
		return nil
	}
	return problem.Hintf("usage: tasks %s %s", path, v.args)
}
