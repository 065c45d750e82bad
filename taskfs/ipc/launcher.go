package ipc

import (
	"iter"
	"os"
)

// LauncherFIFO is the reading end of a launcher's FIFO. A launcher is alive while its FIFO
// has a reader.
type LauncherFIFO struct{ fifo *os.File }

// NewLauncherFIFO makes a fresh FIFO at path.
func NewLauncherFIFO(path string) (*LauncherFIFO, error) {
	fifo, err := listen(path)
	if err != nil {
		return nil, err
	}
	return &LauncherFIFO{fifo}, nil
}

// Files is what a new launcher must inherit.
func (l *LauncherFIFO) Files() []*os.File { return []*os.File{l.fifo} }

// InheritLauncherFIFO is the other side of Files: it is descriptor 3.
func InheritLauncherFIFO() *LauncherFIFO { return &LauncherFIFO{inheritFIFO(3, "launcher")} }

// Notifications yields what is sent to the launcher, until Close.
func (l *LauncherFIFO) Notifications() iter.Seq[Notification] { return receive(l.fifo) }

// Close closes this process's copy.
func (l *LauncherFIFO) Close() { l.fifo.Close() }

// IsAt reports whether path still names this FIFO.
func (l *LauncherFIFO) IsAt(path string) bool {
	own, ownErr := l.fifo.Stat()
	named, namedErr := os.Stat(path)
	return ownErr == nil && namedErr == nil && os.SameFile(own, named)
}
