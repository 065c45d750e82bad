// Package parallel does work side by side.
package parallel

import (
	"cmp"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// Work that mostly waits for the drive has more workers than there are cores.
const (
	DriveWorkers = 16
	// RemovalWorkers is more still: a file system that is mounted with "discard" may ask the drive
	// about each block that it frees.
	RemovalWorkers = 64
)

// CoreWorkers is for work that seldom waits. A file system keeps no more than eight busy.
func CoreWorkers() int { return min(runtime.GOMAXPROCS(0), 8) }

// A worker is a thread, and holds a few descriptors.
const (
	itemsPerWorker       = 4
	descriptorsPerWorker = 16
)

// Each calls do for every number below n, in no order, and returns the error of the lowest that
// failed. A few are done one by one.
func Each(n, maxWorkers int, do func(i int) error) error {
	var next atomic.Int64
	errs := make([]error, n)
	work := func() {
		for i := int(next.Add(1) - 1); i < n; i = int(next.Add(1) - 1) {
			errs[i] = do(i)
		}
	}
	var others sync.WaitGroup
	for range workersFor(n, maxWorkers) - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
	return cmp.Or(errs...)
}

func workersFor(items, maxWorkers int) int {
	workers := min(items/itemsPerWorker, maxWorkers)
	var limit unix.Rlimit
	if workers <= 1 || unix.Getrlimit(unix.RLIMIT_NOFILE, &limit) != nil {
		return 1
	}
	return int(max(min(uint64(workers), limit.Cur/descriptorsPerWorker), 1))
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
