package terminal

import (
	"io"
	"sync"
	"syscall"

	"tasks/exec/proc"
)

// pollable is a descriptor in the runtime's poller.
type pollable interface {
	io.Writer
	syscall.Conn
}

// outbox writes in order, and never makes its caller wait. After an error it drops everything:
// the other end has gone, which whoever reads from it finds out.
type outbox struct {
	to    pollable
	limit int

	mu      sync.Mutex
	waiting []byte
	flushed chan struct{} // nil unless a goroutine is writing
}

// put reports false, and takes none of the data, if too much is waiting.
func (o *outbox) put(data []byte) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.waiting) > o.limit {
		return false
	}
	if o.flushed == nil {
		data = data[tryWrite(o.to, data):]
	}
	o.waiting = append(o.waiting, data...)
	if len(o.waiting) > 0 && o.flushed == nil {
		o.flushed = make(chan struct{})
		go o.flush()
	}
	return true
}

// tryWrite writes what fits at once, which spares a keystroke a change of goroutine. An error is
// left for the writer of the rest to meet.
func tryWrite(to pollable, data []byte) (written int) {
	if raw, err := to.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { written, _ = proc.WriteNow(int(fd), data) })
	}
	return max(written, 0)
}

func (o *outbox) flush() {
	for data := o.take(); len(data) > 0; data = o.take() {
		_, _ = o.to.Write(data) // see outbox
	}
}

func (o *outbox) take() []byte {
	o.mu.Lock()
	defer o.mu.Unlock()
	data := o.waiting
	o.waiting = nil
	if len(data) == 0 {
		close(o.flushed)
		o.flushed = nil
	}
	return data
}

// await returns once all that was put has been written or dropped.
func (o *outbox) await() {
	o.mu.Lock()
	flushed := o.flushed
	o.mu.Unlock()
	if flushed != nil {
		<-flushed
	}
}
