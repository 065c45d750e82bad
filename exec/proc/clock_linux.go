package proc

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

const (
	clockSinceBoot = unix.CLOCK_BOOTTIME

	// hostTimeNamespace is the number that Linux gives its first time namespace.
	hostTimeNamespace = 0xEFFFFFFA
	// clockTick is the unit of /proc/PID/stat.
	clockTick = uint64(10 * time.Millisecond)
)

// clockShift reads lines such as "monotonic 7200 0": see time_namespaces(7).
var clockShift = sync.OnceValue(func() (s shift) {
	// The offsets are those of this process's children, which alone may be in a new namespace.
	var stat unix.Stat_t
	if unix.Stat("/proc/self/ns/time", &stat) != nil || stat.Ino == hostTimeNamespace {
		return s
	}
	for line := range strings.Lines(string(readProc("/proc/self/timens_offsets"))) {
		var clock string
		var seconds, nanoseconds time.Duration
		if _, err := fmt.Sscan(line, &clock, &seconds, &nanoseconds); err != nil {
			continue
		}
		switch clock {
		case "monotonic", "1": // Linux 5.6 gives their numbers
			s.monotonic = seconds*time.Second + nanoseconds
		case "boottime", "7":
			s.sinceBoot = seconds*time.Second + nanoseconds
		}
	}
	return s
})

// unshiftStart turns a start time as /proc shows it to this process into the machine's own.
// The kernel's sum wraps around for a process older than the shifted clock, and so does this.
// A shift that is no whole number of ticks leaves the result up to one tick too high.
func unshiftStart(ticks uint64) uint64 {
	return (ticks*clockTick - uint64(clockShift().sinceBoot) + clockTick - 1) / clockTick
}

// bootID reports masked unless the id is the kernel's. Some containers mount one of their own
// over it, and some an empty file.
func bootID() (id string, masked bool) {
	const path = "/proc/sys/kernel/random/boot_id"
	var fs unix.Statfs_t
	masked = unix.Statfs(path, &fs) != nil || fs.Type != unix.PROC_SUPER_MAGIC
	return strings.TrimSpace(string(readProc(path))), masked
}
