package proc

import (
	"syscall"

	"golang.org/x/sys/unix"
)

func makePipe() (fds [2]int, err error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	err = unix.Pipe(fds[:])
	if err == nil {
		unix.CloseOnExec(fds[0])
		unix.CloseOnExec(fds[1])
	}
	return fds, err
}

func widen(int) {}

// readiness takes turns among the descriptors, and waits in short spells.
type readiness struct {
	fds  []int
	last int
}

func newReadiness(fds []int) (*readiness, error) { return &readiness{fds: fds, last: -1}, nil }

func (r *readiness) next(wait bool) (which int, ok bool) {
	var set unix.FdSet
	highest, spell := 0, unix.Timeval{}
	for _, fd := range r.fds {
		if fd >= 0 {
			set.Set(fd)
			highest = max(highest, fd)
		}
	}
	if wait {
		spell.Usec = 100_000
	}
	// poll(2) does not work on terminals here.
	if n, _ := unix.Select(highest+1, &set, nil, nil, &spell); n <= 0 {
		return 0, false
	}
	for {
		r.last = (r.last + 1) % len(r.fds)
		if r.fds[r.last] >= 0 && set.IsSet(r.fds[r.last]) {
			return r.last, true
		}
	}
}

func (r *readiness) rearm(int) {}

func (r *readiness) interrupt() {}

func (r *readiness) close() {}
