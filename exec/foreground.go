package exec

import (
	"context"
	"sync"
	"time"

	"tasks/exec/engine"
	"tasks/exec/output"
	"tasks/taskfs/task"
)

// Foreground waits for a submission on behalf of `run --wait`, and relays the output of
// a single task if given somewhere to write it. When interrupt ends, or the output can no
// longer be written, the tasks that the submission made are stopped.
func (s WaitService) Foreground(interrupt context.Context, submission *Submission, options WaitOptions, out *output.Destination) (*Waited, error) {
	own := submission.Tasks(true)
	if len(own) == 0 { // a replay watches, and stops nothing
		return s.watchReplay(interrupt, submission.Tasks(false), options, out)
	}
	s.engine.Contexts.RetireWhen(func() bool { return interrupt.Err() != nil }, 0)
	abandon := sync.OnceFunc(func() { s.engine.Warn(s.requestStop(task.OriginProcess, own)) })
	defer context.AfterFunc(interrupt, abandon)()
	relayed := make(chan error, 1)
	if submission.relay == nil {
		relayed <- nil
	} else {
		defer submission.relay.Close()
		go func() {
			err := submission.relay.Copy(out.Stdout, out.Stderr)
			if err != nil {
				abandon()
				submission.relay.Close()
			}
			relayed <- err
		}()
	}
	waited, err := s.waitAsOwner(interrupt, submission, options)
	if err != nil {
		return nil, err
	}
	if submission.relay != nil {
		submission.relay.Finish()
	}
	return waited, awaitRelay(interrupt, relayed)
}

// waitAsOwner, once interrupted, waits only for the tasks that are being stopped.
func (s WaitService) waitAsOwner(interrupt context.Context, submission *Submission, options WaitOptions) (*Waited, error) {
	waited, err := s.Wait(interrupt, submission.Tasks(false), options)
	if err != nil && interrupt.Err() != nil {
		return s.Wait(context.WithoutCancel(interrupt), submission.Tasks(true), options)
	}
	return waited, err
}

// awaitRelay gives up on a reader that has stalled, if the caller was told to exit.
func awaitRelay(interrupt context.Context, relayed <-chan error) error {
	select {
	case err := <-relayed:
		return err
	case <-interrupt.Done():
	}
	select {
	case err := <-relayed:
		return err
	case <-time.After(engine.SupervisorTimeout):
		return nil
	}
}

func (s WaitService) watchReplay(interrupt context.Context, tasks []*Task, options WaitOptions, out *output.Destination) (*Waited, error) {
	if out != nil {
		query := output.NewQuery()
		query.Raw = true
		relayed := make(chan error, 1)
		go func() {
			relayed <- OutputService(s).Follow(interrupt, tasks[0].key, query, func(e *Excerpt) error { return e.Copy(*out) })
		}()
		if err := awaitRelay(interrupt, relayed); err != nil {
			return nil, err
		}
		if interrupt.Err() != nil {
			return nil, context.Cause(interrupt)
		}
	}
	return s.Wait(interrupt, tasks, options)
}
