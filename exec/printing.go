package exec

import (
	"context"
	"time"
)

// stallTimeout is how long an interrupted caller still waits for its output to be read.
const stallTimeout = time.Second

// Printing is output on its way to a reader. The reader may have stalled, as a pager does, and
// that must not keep an interrupted process from exiting.
type Printing <-chan error

// StartPrinting runs write in the background.
func StartPrinting(write func() error) Printing {
	done := make(chan error, 1)
	go func() { done <- write() }()
	return done
}

// Wait returns the write's error, or gives up on it soon after an interrupt. onInterrupt, if set,
// is called as soon as one finds it waiting.
func (p Printing) Wait(interrupt context.Context, onInterrupt func()) (stalled bool, err error) {
	select {
	case err := <-p:
		return false, err
	case <-interrupt.Done():
	}
	if onInterrupt != nil {
		onInterrupt()
	}
	select {
	case err := <-p:
		return false, err
	case <-time.After(stallTimeout):
		return true, nil
	}
}
