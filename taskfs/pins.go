package taskfs

import (
	"slices"

	"golang.org/x/sys/unix"

	"tasks/taskfs/disk"
)

// Pins keeps tasks from retention until a caller has read them. A pin is a read lock on the byte
// of the root's directory that has the task's seq, so it needs no write and ends with its holder.
//
// Errors are dropped. A task without its pin is still kept for a moment after its end, and a
// caller who comes later is told that it was removed.
type Pins struct {
	path string
	dir  *disk.File // opened at first use, since the root may not exist before
}

// maxPinRanges bounds the locks of one Add, because the kernel searches them one by one.
const maxPinRanges = 1024

// NewPins returns an empty set. The caller must Close it.
func (r *Root) NewPins() *Pins { return &Pins{path: r.path} }

// Add pins tasks. If they are many and scattered, it pins those between them too.
func (p *Pins) Add(seqs []int64) {
	ranges := rangesOf(seqs)
	if len(ranges) > maxPinRanges {
		ranges = []seqRange{{ranges[0].first, ranges[len(ranges)-1].last}}
	}
	for _, s := range ranges {
		p.fcntl(setRangeLock, s.lock(unix.F_RDLCK))
	}
}

// Drop unpins a task.
func (p *Pins) Drop(seq int64) { p.fcntl(setRangeLock, seqRange{seq, seq}.lock(unix.F_UNLCK)) }

// HeldByOthers reports whether another set, in any process, has a task.
func (p *Pins) HeldByOthers(seq int64) bool {
	lock := seqRange{seq, seq}.lock(unix.F_WRLCK)
	return p.fcntl(getRangeLock, lock) && lock.Type != unix.F_UNLCK
}

// Close drops all.
func (p *Pins) Close() {
	if p.dir != nil {
		p.dir.Close()
		p.dir = nil
	}
}

func (p *Pins) fcntl(command int, lock *unix.Flock_t) (ok bool) {
	if p.dir == nil {
		dir, err := disk.Open(p.path, unix.O_RDONLY|unix.O_DIRECTORY)
		if err != nil {
			return false
		}
		p.dir = &dir
	}
	return unix.FcntlFlock(uintptr(p.dir.FD), command, lock) == nil
}

// seqRange is consecutive seqs.
type seqRange struct{ first, last int64 }

func rangesOf(seqs []int64) (ranges []seqRange) {
	for _, seq := range slices.Sorted(slices.Values(seqs)) {
		if n := len(ranges); n > 0 && seq <= ranges[n-1].last+1 {
			ranges[n-1].last = seq
		} else {
			ranges = append(ranges, seqRange{seq, seq})
		}
	}
	return ranges
}

func (s seqRange) lock(kind int16) *unix.Flock_t {
	return &unix.Flock_t{Type: kind, Start: s.first, Len: s.last - s.first + 1}
}
