package proc

import (
	"errors"
	"io"
	"os"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// Pipes reads a command's outputs, taking them in the order in which they got data.
type Pipes struct {
	files    []*os.File
	fds      []int
	open     int
	ready    *poller
	finished atomic.Bool
	budget   int
	flooded  int // reads that filled the buffer
}

// drainBudget is more than pipes can hold. It ends the reading even if a process that
// was spared writes for ever.
const drainBudget = 4 << 20

// widenAfter is how many full reads show that a command floods its pipe.
const widenAfter = 64

// Pipe is os.Pipe for one end that a child gets and one that Pipes reads. Neither is
// given to the runtime's poller.
func Pipe() (read, write *os.File, err error) {
	fds, err := makePipe()
	if err != nil {
		return nil, nil, os.NewSyscallError("pipe", err)
	}
	return os.NewFile(uintptr(fds[0]), "pipe"), os.NewFile(uintptr(fds[1]), "pipe"), nil
}

// NewPipes reads the given files, which stay the caller's to close.
func NewPipes(files ...*os.File) (*Pipes, error) {
	p := &Pipes{files: files, open: len(files), budget: drainBudget}
	for _, f := range files {
		fd := int(f.Fd())
		if err := unix.SetNonblock(fd, true); err != nil {
			return nil, err
		}
		p.fds = append(p.fds, fd)
	}
	var err error
	p.ready, err = newPoller(p.fds)
	return p, err
}

// Read returns the next data, and which file it came from. It returns io.EOF when all
// are at their end, or when they are empty after Finish.
func (p *Pipes) Read(buf []byte) (which, n int, err error) {
	for p.open > 0 && p.budget > 0 {
		finished := p.finished.Load()
		which, ok := p.ready.next(!finished)
		if !ok && finished {
			break
		} else if !ok {
			continue
		}
		n, err := ReadNow(p.fds[which], buf)
		if n <= 0 && !errors.Is(err, unix.EAGAIN) && !errors.Is(err, unix.EINTR) { // a terminal ends with EIO
			p.open, p.fds[which] = p.open-1, -1
			continue
		}
		p.ready.rearm(which)
		if n == len(buf) {
			p.flooded++
			if p.flooded == widenAfter {
				widen(p.fds[which])
			}
		}
		if finished {
			p.budget -= max(n, 1)
		}
		if n > 0 {
			return which, n, nil
		}
	}
	return 0, 0, io.EOF
}

// Finish makes Read stop waiting: a grandchild may hold a pipe open for ever.
func (p *Pipes) Finish() {
	p.finished.Store(true)
	p.ready.interrupt()
}

// Close returns the files that still have a writer. Read must have returned io.EOF.
func (p *Pipes) Close() (unfinished []*os.File) {
	p.ready.close()
	for i, fd := range p.fds {
		if fd >= 0 && unix.SetNonblock(fd, false) == nil {
			unfinished = append(unfinished, p.files[i])
		}
	}
	return unfinished
}
