// Package parallel spreads work over the processors.
package parallel

import (
	"cmp"
	"runtime"
	"sync"
	"sync/atomic"
)

// maxWorkers is as many as a file system keeps busy.
const maxWorkers = 8

// Each calls do for each number below n, in no order. It starts no more after an error, and
// returns one of the errors once all calls have ended.
func Each(n int, do func(i int) error) error {
	errs := make([]error, min(n, runtime.GOMAXPROCS(0), maxWorkers))
	var taken atomic.Int64
	var workers sync.WaitGroup
	for worker := range errs {
		workers.Go(func() {
			for i := int(taken.Add(1)); i <= n; i = int(taken.Add(1)) {
				if err := do(i - 1); err != nil {
					errs[worker] = err
					taken.Store(int64(n))
				}
			}
		})
	}
	workers.Wait()
	return cmp.Or(errs...)
}

// Job is work that goes on beside its caller. The zero value has none.
type Job struct{ done chan error }

// Start begins the work. Any earlier work must have been waited for.
func (j *Job) Start(work func() error) {
	done := make(chan error, 1)
	j.done = done
	go func() { done <- work() }()
}

// Wait returns the work's error once it has ended, or nil if there is none to wait for.
func (j *Job) Wait() error {
	if j.done == nil {
		return nil
	}
	err := <-j.done
	j.done = nil
	return err
}
