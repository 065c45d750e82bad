package commands

import (
	"context"
	"strings"

	"tasks/exec"
	"tasks/exec/request/option"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
	"tasks/taskfs/units"
)

// statuses adds a comma-separated list of the allowed statuses.
func statuses(list *[]task.Status, allowed ...task.Status) option.Value {
	value := option.Func(option.KindList, func(text string) error {
		for word := range strings.SplitSeq(text, ",") {
			status, err := exec.ParseStatus(word, allowed)
			if err != nil {
				return err
			}
			*list = append(*list, status)
		}
		return nil
	})
	value.Choices = textutil.Strings[string](allowed)
	return value
}

// timeoutFlag bounds a wait. The variable must start as units.Unset.
func timeoutFlag(timeout *units.Duration) *option.Option {
	return &option.Option{Name: "timeout", Arg: "DURATION", Usage: "give up waiting after this long, with exit code 75", Value: option.Duration(timeout)}
}

// optionalWait is --wait and --timeout, for a verb that waits only when it is asked to.
type optionalWait struct {
	asked   bool // by --wait itself
	timeout units.Duration
}

func (w *optionalWait) flags(usage string) option.Set {
	w.timeout = units.Unset
	return option.Set{{Name: "wait", Usage: usage, Value: option.Switch(&w.asked)}, timeoutFlag(&w.timeout)}
}

// wanted reports whether to wait. A --timeout implies --wait.
func (w *optionalWait) wanted() bool { return w.asked || w.timeout != units.Unset }

func (w *optionalWait) bound(ctx context.Context) (context.Context, context.CancelFunc) {
	return exec.WithTimeout(ctx, w.timeout)
}

// dryRunFlag is for a verb that changes tasks.
func dryRunFlag(dryRun *bool) *option.Option {
	return &option.Option{Name: "dry-run", Usage: "only print the tasks that it would act on", Value: option.Switch(dryRun)}
}

// errWordsAfterLine is for a verb that was given both -c and a command.
func errWordsAfterLine(words []string) error {
	return fault.Invalidf("-c takes the whole shell line as one argument, but %s follows it", textutil.Quote(words[0])).Hintf("put the line in quotes")
}
