package disk

import (
	"errors"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// There are more workers than cores, because they mostly wait for the drive.
const (
	SomeWorkers = 16
	// ManyWorkers is for removals: a file system that is mounted with "discard" may ask the drive
	// about each block that it frees.
	ManyWorkers = 64

	// A worker is a thread, and holds a few descriptors.
	itemsPerWorker       = 4
	descriptorsPerWorker = 16
)

// InParallel calls do for every item, in no order, and returns all their errors. A few items
// are done one by one.
func InParallel[T any](items []T, maxWorkers int, do func(T) error) error {
	var next atomic.Int64
	errs := make([]error, len(items))
	work := func() {
		for i := next.Add(1) - 1; i < int64(len(items)); i = next.Add(1) - 1 {
			errs[i] = do(items[i])
		}
	}
	var others sync.WaitGroup
	for range workersFor(len(items), maxWorkers) - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
	return errors.Join(errs...)
}

func workersFor(items, maxWorkers int) int {
	workers := min(items/itemsPerWorker, maxWorkers)
	var limit unix.Rlimit
	if workers <= 1 || unix.Getrlimit(unix.RLIMIT_NOFILE, &limit) != nil {
		return 1
	}
	return int(max(min(uint64(workers), limit.Cur/descriptorsPerWorker), 1))
}
