package proc

import (
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// rusageInfo is struct rusage_info_v1, from <sys/resource.h>. Its times are in Mach ticks.
type rusageInfo struct {
	_                      [16]byte
	user, system           uint64
	_                      [5]uint64
	footprint              uint64
	_                      [2]uint64
	childUser, childSystem uint64
	_                      [4]uint64
}

// readRusage is proc_pid_rusage. It is zero for a process that has gone, or is another user's.
func readRusage(pid int) (usage rusageInfo) {
	const callPIDRusage, version = 9, 1
	_, _, errno := unix.Syscall6(unix.SYS_PROC_INFO, callPIDRusage, uintptr(pid), version, 0, uintptr(unsafe.Pointer(&usage)), 0) //nolint:staticcheck // x/sys has no wrapper
	if errno != 0 {
		return rusageInfo{}
	}
	return usage
}

var ticksPerSecond = sync.OnceValue(func() float64 {
	frequency, err := unix.SysctlUint64("hw.tbfrequency")
	if err != nil || frequency == 0 {
		return 1e9
	}
	return float64(frequency)
})

func cpuTime(row info) time.Duration {
	usage := readRusage(row.PID)
	ticks := usage.user + usage.system + usage.childUser + usage.childSystem
	return time.Duration(float64(ticks) / ticksPerSecond() * float64(time.Second))
}

// memoryAtMost is the physical footprint, which charges each page to one process.
func memoryAtMost(pid int) int64 { return int64(readRusage(pid).footprint) }

func memoryOf(row info) int64 { return memoryAtMost(row.PID) }
