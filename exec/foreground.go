package exec

import (
	"context"
	"sync"

	"tasks/exec/output"
	"tasks/taskfs/ipc"
	"tasks/taskfs/task"
	"tasks/taskfs/units"
)

// Foreground waits for the one task of a submission, on behalf of `run --wait`, and relays its
// output if given somewhere to write it. When interrupt ends, or the output can no longer be
// written, the task is stopped, unless it was a replay.
func (s WaitService) Foreground(interrupt context.Context, submission *Submission, options WaitOptions, out *output.Destination) (*Task, error) {
	t := submission.Admissions[0].Task
	if submission.Admissions[0].Admission == Replayed {
		return s.watchReplay(interrupt, t, options, out)
	}
	s.engine.Contexts.RetireWhen(func() bool { return interrupt.Err() != nil }, 0)
	abandon := sync.OnceFunc(func() {
		_, err := s.engine.Stop(s.stopOrder(task.OriginProcess, units.Unset), stillActive([]*Task{t}))
		s.engine.Warn(err)
	})
	defer context.AfterFunc(interrupt, abandon)()
	relay := submission.relay
	if relay == nil {
		return s.waitAsOwner(interrupt, t, options)
	}
	defer relay.Close()
	relaying := startRelay(relay, out, abandon)
	finished, err := s.waitAsOwner(interrupt, t, options)
	if err != nil {
		return nil, err
	}
	relay.Finish()
	_, err = relaying.Wait(interrupt, nil)
	return finished, err
}

func startRelay(relay *ipc.RelayReader, out *output.Destination, abandon func()) Printing {
	return StartPrinting(func() error {
		err := relay.Copy(out.Stdout, out.Stderr)
		if err != nil {
			abandon()
			relay.Close()
		}
		return err
	})
}

// waitAsOwner outlasts an interrupt, which is then stopping the task.
func (s WaitService) waitAsOwner(interrupt context.Context, t *Task, options WaitOptions) (*Task, error) {
	finished, err := s.waitOne(interrupt, t, options)
	if err != nil && interrupt.Err() != nil {
		return s.waitOne(context.WithoutCancel(interrupt), t, options)
	}
	return finished, err
}

func (s WaitService) waitOne(ctx context.Context, t *Task, options WaitOptions) (*Task, error) {
	waited, err := s.Wait(ctx, []*Task{t}, options)
	if err != nil {
		return nil, err
	}
	return waited.Tasks[0], nil
}

// watchReplay takes the output from the log, since the relay is the first caller's.
func (s WaitService) watchReplay(interrupt context.Context, t *Task, options WaitOptions, out *output.Destination) (*Task, error) {
	defer s.Pin(t)()
	if out != nil {
		query := output.NewQuery()
		query.Raw = true
		following := StartPrinting(func() error {
			return OutputService(s).Follow(interrupt, t, query, func(e *Excerpt) error { return e.Copy(*out) })
		})
		if _, err := following.Wait(interrupt, nil); err != nil {
			return nil, err
		}
		if interrupt.Err() != nil {
			return nil, context.Cause(interrupt)
		}
	}
	return s.waitOne(interrupt, t, options)
}
