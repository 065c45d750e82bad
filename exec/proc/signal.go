package proc

import (
	"errors"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
	"tasks/taskfs/units"
)

// Signal sends sig to that very process.
func Signal(p task.Process, sig unix.Signal) error {
	if p.PID <= 1 {
		return ErrGone
	}
	err := signalIfAlive(p, sig)
	switch {
	case !errors.Is(err, errUnconfirmed):
		return err
	case Alive(p):
		return signalDescendant(p.PID, sig)
	}
	return ErrGone
}

// Broadcast signals each process, and counts those that this user had the right to.
func Broadcast(processes []task.Process, sig unix.Signal) (permitted int) {
	for _, p := range processes {
		if err := Signal(p, sig); !errors.Is(err, unix.EPERM) && !errors.Is(err, errHidden) {
			permitted++
		}
	}
	return permitted
}

// ParseSignal reads TERM, sigterm or 15.
func ParseSignal(text string) (unix.Signal, error) {
	sig := unix.SignalNum("SIG" + strings.TrimPrefix(strings.ToUpper(strings.TrimSpace(text)), "SIG"))
	if n, err := units.ParseInt(text, 1, lastSignal); err == nil {
		sig = unix.Signal(n)
	}
	if sig == 0 {
		return 0, fault.Invalidf("%s is not a signal", textutil.Quote(text)).Hintf("write a name such as HUP, STOP or CONT, or a number")
	}
	return sig, nil
}

// SignalName is SIGTERM for 15.
func SignalName(sig unix.Signal) string {
	if name := unix.SignalName(sig); name != "" {
		return name
	}
	return "SIG" + strconv.Itoa(int(sig))
}
