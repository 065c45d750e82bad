package proc

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"tasks/taskfs/textutil"
)

// Go runs no code between fork and exec. A child that must be changed before its program runs
// therefore starts as a gate: this program, waiting on a socket to be told what to exec. If
// the socket closes first, it exits.

// RoleGate is the first argument of a gate. The second is the descriptor of its socket.
const RoleGate = "__gate"

// gate is the parent's end.
type gate struct {
	pid    int
	socket *os.File
}

type execOrder struct {
	Path      textutil.Bytes
	Args, Env []textutil.Bytes
	Nice      int // to add to its niceness
	FileLimit unix.Rlimit
}

// execFailure is a gate's only answer. An exec that succeeds closes the socket.
type execFailure struct {
	Errno  syscall.Errno
	OfNice bool
}

// startGate forks a gate with all of attr but its environment, of which it gets only the marks:
// the rest is meant for the program, and could upset the Go runtime.
func startGate(attr syscall.ProcAttr, files []*os.File) (*gate, error) {
	syscall.ForkLock.RLock()
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err == nil {
		unix.CloseOnExec(ends[0])
		unix.CloseOnExec(ends[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, err
	}
	near := os.NewFile(uintptr(ends[0]), "gate")
	far := os.NewFile(uintptr(ends[1]), "gate")
	defer far.Close()
	marks := slices.DeleteFunc(slices.Clone(attr.Env), func(setting string) bool { return !strings.HasPrefix(setting, MarkPrefix) })
	attr.Env = slices.Concat(marks, []string{"GOMAXPROCS=1", "GORACE=atexit_sleep_ms=0"})
	args := []string{programName, RoleGate, strconv.Itoa(len(files))}
	pid, err := fork(selfPath(), args, &attr, append(slices.Clip(files), far), forkOptions{anyFileLimit: true})
	if err != nil {
		near.Close()
		return nil, err
	}
	return &gate{pid, near}, nil
}

// exec turns the gate into a program. After an error it may be tried again.
func (g *gate) exec(path string, args, env []string, nice int) error {
	order := execOrder{textutil.Bytes(path), textutil.Strings[textutil.Bytes](args), textutil.Strings[textutil.Bytes](env), nice, fileLimit.learn()}
	if err := json.NewEncoder(g.socket).Encode(order); err != nil {
		return err
	}
	var failure execFailure
	err := json.NewDecoder(g.socket).Decode(&failure)
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, unix.ECONNRESET): // or it was killed, which its parent will see
		return nil
	case err != nil:
		return err
	case failure.OfNice:
		return fmt.Errorf("cannot change its niceness by %d: %w", nice, failure.Errno)
	}
	return failure.Errno
}

func (g *gate) close() { g.socket.Close() }

// GateMain is the whole life of a gate. It returns only if it has not become a program.
func GateMain(descriptor string) error {
	fd, err := strconv.Atoi(descriptor)
	if err != nil {
		return err
	}
	unix.CloseOnExec(fd)
	socket := os.NewFile(uintptr(fd), "gate")
	// It ends with its socket, and not before. An exec puts these signals back to their defaults.
	signal.Notify(make(chan os.Signal, 1), unix.SIGTERM, unix.SIGINT, unix.SIGHUP)
	// On Linux niceness belongs to a thread, and an exec keeps that of the one that calls it.
	runtime.LockOSThread()
	inherited, _ := readSettings()
	for orders := json.NewDecoder(socket); ; {
		var order execOrder
		if err := orders.Decode(&order); err != nil {
			return err
		}
		if err := json.NewEncoder(socket).Encode(order.carryOut(inherited.Nice)); err != nil {
			return err
		}
	}
}

func (o execOrder) carryOut(inheritedNice int) (failure execFailure) {
	if o.Nice != 0 {
		err := unix.Setpriority(unix.PRIO_PROCESS, 0, inheritedNice+o.Nice)
		if errors.As(err, &failure.Errno) {
			failure.OfNice = true
			return failure
		}
	}
	setFileLimit(o.FileLimit)
	unblockSignals()
	err := syscall.Exec(string(o.Path), textutil.Strings[string](o.Args), textutil.Strings[string](o.Env))
	errors.As(err, &failure.Errno)
	return failure
}
