package engine

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"net"
	"os"
	"slices"
	"sync"
	"time"

	"tasks/exec/proc"
	"tasks/exec/request"
	"tasks/taskfs/ipc"
	"tasks/taskfs/stack"
	"tasks/taskfs/task"
)

// Starting a supervisor takes longer than admitting a task does. So a caller whose task is likely
// to start at once looks for a standby meanwhile: a supervisor that has no task. That is one
// which has just finished a task from the same context, or else a new one. It is handed the task
// after the commit, just as a supervisor started then would inherit it.

// StandbyFlag stands in place of a supervisor's key, and is followed by an address.
const StandbyFlag = "--standby"

// StandbyTime is how long a supervisor stays for another task. It spans the gap between two
// commands of a script.
const StandbyTime = 250 * time.Millisecond

// standbySearch is a caller's side. A nil one finds nothing.
type standbySearch struct {
	searching sync.WaitGroup
	found     *ipc.Handover
}

// findStandby starts the search, if it is worth it. The caller must call dismiss.
func (s spawner) findStandby(requests []*request.Request) *standbySearch {
	switch {
	case len(requests) != 1 || requests[0].Waits() || !s.root.Exists() || s.root.View().Queued() > 0:
		return nil
	case requests[0].Input != nil: // reading it may take any time
		return nil
	case os.Getenv(envID) != "": // it would stay among the processes of the caller's task
		return nil
	case s.scopesHelpers() || !hasFilesToSpare():
		return nil
	}
	search := &standbySearch{}
	search.searching.Go(func() {
		stack.Grow()
		address := s.standbyAddress()
		if address != "" {
			search.found = ipc.CallStandby(address)
		}
		if search.found == nil {
			search.found = s.startStandby(address)
		}
	})
	return search
}

// standbyAddress names all that a supervisor must share with a caller to take its task. It is
// empty where that cannot be told.
func (s spawner) standbyAddress() string {
	traits := proc.Traits() // first, since the caller is reading the context
	context, limits := proc.Context()
	program := proc.ProgramID()
	// No context shows a Landlock sandbox, but its processes have no_new_privs.
	if program == "" || limits.NoNewPrivs {
		return ""
	}
	hash := fnv.New64a()
	fmt.Fprintln(hash, s.root.Path(), context, traits, program, slices.Sorted(slices.Values(s.helperEnv())))
	return fmt.Sprintf("%s%x", StandbyPrefix(s.root.Tag()), hash.Sum64())
}

// StandbyPrefix starts the addresses of a root's standbys. They are abstract sockets, which
// leave nothing behind.
func StandbyPrefix(rootTag string) string { return "@tasks/" + rootTag + "/" }

// startStandby returns nil if it fails. Starting the supervisor in the usual way then says why.
func (s spawner) startStandby(address string) *ipc.Handover {
	ours, theirs, err := ipc.NewHandover()
	if err != nil {
		return nil
	}
	defer theirs.Close()
	if s.startHelper(RoleSupervisor, []*os.File{theirs}, StandbyFlag, address) != nil {
		ours.Close()
		return nil
	}
	return ours
}

// give reports whether a standby has taken the run.
func (s *standbySearch) give(run startedRun) bool {
	if s == nil {
		return false
	}
	s.searching.Wait()
	defer s.dismiss()
	return s.found != nil && s.found.Send(string(run.record.Key()), run.live) == nil
}

func (s *standbySearch) dismiss() {
	if s == nil {
		return
	}
	s.searching.Wait()
	if s.found != nil {
		s.found.Close()
		s.found = nil
	}
}

// Standby is a supervisor's side. Each of its waits takes a context that ends when the process
// is told to exit. It then hangs up, so that the caller starts another supervisor.
type Standby struct {
	engine  *Engine
	address string
	first   *ipc.Handover
}

// InheritStandby takes over the connection that this process was started with.
func InheritStandby(dir, address string) (*Standby, error) {
	first, err := ipc.InheritHandover()
	if err != nil {
		return nil, err
	}
	e, err := openAsHelper(dir, helperSubject(RoleSupervisor, StandbyFlag))
	if err != nil {
		return nil, err
	}
	return &Standby{e, address, first}, nil
}

// First returns the run that its starter has for it, or nil if there is none.
func (s *Standby) First(ctx context.Context) (*Run, error) { return s.receive(ctx, s.first) }

// Next waits a moment for another caller, and returns its run or nil.
func (s *Standby) Next(ctx context.Context) (*Run, error) {
	e := s.engine
	if s.address == "" {
		return nil, nil
	}
	proc.SetStderr(nil) // so that the root's file system can be unmounted
	caller := ipc.AwaitCaller(s.address, StandbyTime, func() bool { return !e.Contexts.retired() })
	if caller == nil {
		return nil, nil
	}
	if log, err := e.root.HelperLog().Open(); err == nil { // a helper does its work without a log, too
		proc.SetStderr(log)
		log.Close()
	}
	return s.receive(ctx, caller)
}

func (s *Standby) receive(ctx context.Context, caller *ipc.Handover) (*Run, error) {
	defer caller.Close()
	defer context.AfterFunc(ctx, caller.Close)()
	key, live, err := caller.Receive()
	if errors.Is(err, io.EOF) || errors.Is(err, net.ErrClosed) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return s.engine.takeRun(task.Key(key), live)
}
