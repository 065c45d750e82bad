package engine

import (
	"errors"
	"sync"

	"tasks/taskfs"
)

// warner reports trouble that does not fail a request.
type warner struct {
	onWarn func(error)
	warned sync.Map
}

// Warn passes on each distinct trouble once.
func (w *warner) Warn(err error) {
	if err == nil || w.onWarn == nil {
		return
	}
	if _, repeated := w.warned.LoadOrStore(err.Error(), true); !repeated {
		w.onWarn(err)
	}
}

// WarnUnlessReadOnly is for upkeep that a reading command does in passing.
func (w *warner) WarnUnlessReadOnly(err error) {
	if !taskfs.IsReadOnly(err) && !errors.Is(err, taskfs.ErrNoRoot) {
		w.Warn(err)
	}
}

// WarnUnlessRemoved lets a list survive a record that cannot be read.
func (w *warner) WarnUnlessRemoved(err error) {
	if !errors.Is(err, taskfs.ErrNoTask) {
		w.Warn(err)
	}
}
