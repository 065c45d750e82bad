// Package parallel does work side by side.
package parallel

import (
	"cmp"
	"math"
	"runtime"
	"runtime/debug"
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

// busyWorkers is as many as a file system keeps busy.
const busyWorkers = 8

// CoreWorkers is for work that seldom waits.
func CoreWorkers() int { return min(runtime.GOMAXPROCS(0), busyWorkers) }

// itemsPerWorker is the least that is worth a thread.
const itemsPerWorker = 4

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
	if workers <= 1 {
		return 1
	}
	return max(min(workers, DescriptorShare()), 1) // each holds a few
}

// DescriptorShare is how many descriptors one piece of work may take: a small part of the limit,
// or 0 if that cannot be told.
func DescriptorShare() int {
	const shares = 16
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_NOFILE, &limit) != nil {
		return 0
	}
	return int(min(limit.Cur, math.MaxInt32)) / shares
}

// TuneForBulk fits the runtime to long work on many files, for the rest of the process's life.
var TuneForBulk = sync.OnceFunc(func() {
	// A goroutine that waits for the drive keeps its turn until the runtime notices. With no more
	// turns than cores, a core would stand idle meanwhile.
	runtime.GOMAXPROCS(max(runtime.GOMAXPROCS(0), busyWorkers))
	debug.SetGCPercent(200) // such work makes much garbage, and keeps little
})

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
