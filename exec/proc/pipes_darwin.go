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

// poller takes turns among the descriptors, and waits in short spells.
type poller struct {
	fds  []int
	last int
}

func newPoller(fds []int) (*poller, error) { return &poller{fds: fds, last: -1}, nil }

func (p *poller) next(wait bool) (which int, ok bool) {
	var set unix.FdSet
	highest, spell := 0, unix.Timeval{}
	for _, fd := range p.fds {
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
		p.last = (p.last + 1) % len(p.fds)
		if p.fds[p.last] >= 0 && set.IsSet(p.fds[p.last]) {
			return p.last, true
		}
	}
}

func (p *poller) rearm(int) {}

func (p *poller) interrupt() {}

func (p *poller) close() {}
