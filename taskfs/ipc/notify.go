// Package ipc is how the processes of a state root reach each other: FIFOs, flocks and sockets.
//
// A process is woken through a FIFO, never by its pid. That works from another pid
// namespace and on a full disk, and cannot reach a stranger. The receiver holds the FIFO
// open for reading, and a sender writes one JSON line without blocking. Opening a FIFO that
// has no reader fails, so a sender learns at once that the receiver is gone, and a waiter
// that holds the writing end sees a hang-up when it goes.
//
// A FIFO or lock is taken by the process that commits a transaction, and is inherited by
// the process that it then starts, so there is no moment at which nobody holds it:
//
//   - Live is a supervisor's flock and wake FIFO.
//   - LauncherFIFO wakes a launcher.
//
// A Handover is a socket that passes a Live to a supervisor which was started earlier.
// A relay is a FIFO that carries a task's output to a caller who waits for it.
//
// Errors in closing a FIFO are dropped throughout: it has no data to lose.
package ipc

import (
	"bufio"
	"encoding/json"
	"iter"
	"os"

	"golang.org/x/sys/unix"

	"tasks/taskfs/disk"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// Notification is a line on a FIFO. An empty one says "read the record again".
type Notification struct {
	Stop   *task.Stop  `json:"stop,omitempty"` // a request that could not be stored
	KillAt task.Uptime `json:"kill_at,omitempty"`
	Signal int         `json:"signal,omitempty"`
}

// Notify writes to the FIFO at path, and reports whether it has a reader.
func Notify(path string, notification Notification) bool {
	line, err := textutil.JSONLine(notification)
	if err != nil {
		return false
	}
	fifo, err := disk.Open(path, unix.O_WRONLY|unix.O_NONBLOCK)
	if err != nil {
		return false
	}
	defer fifo.Close()
	_, _ = unix.Write(fifo.FD, line) // if the FIFO is full, its reader is awake already
	return true
}

// receive yields the lines of a FIFO until it is closed. A line that makes no sense still
// wakes the receiver, as an empty notification.
func receive(fifo *os.File) iter.Seq[Notification] {
	return func(yield func(Notification) bool) {
		lines := bufio.NewScanner(&stream{file: fifo})
		for lines.Scan() {
			var n Notification
			err := json.Unmarshal(lines.Bytes(), &n)
			if err != nil || n.Stop != nil && !n.Stop.Origin.Known() {
				n = Notification{}
			}
			if !yield(n) {
				return
			}
		}
	}
}

// Nudge wakes the goroutine that reads a buffered channel, unless a wake-up is pending.
func Nudge(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}
