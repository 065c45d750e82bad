//go:build !likemac

package proc

import (
	"errors"
	"unsafe"

	"golang.org/x/sys/unix"
)

const hasSubreaper = true

// AdoptOrphans makes every orphaned descendant a child of this process, which must Reap them.
func AdoptOrphans() { adopting = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == nil }

// childInfo is siginfo_t as waitid(2) fills it.
type childInfo struct {
	_   [3]int32
	_   [0]uintptr // aligns the union
	pid int32
	_   [128]byte
}

// peekChild returns a child that has ended, or 0, and leaves it a zombie.
func peekChild() (pid int, hasChildren bool) {
	var child childInfo
	err := unix.Waitid(unix.P_ALL, 0, (*unix.Siginfo)(unsafe.Pointer(&child)), unix.WEXITED|unix.WNOHANG|unix.WNOWAIT, nil)
	return int(child.pid), !errors.Is(err, unix.ECHILD)
}
