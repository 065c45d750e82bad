package proc

import (
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

func cpuTime(row info) time.Duration { return time.Duration(row.cpuTicks) * time.Duration(clockTick) }

// memoryAtMost counts a shared page in full. The kernel keeps these sums at hand.
func memoryAtMost(pid int) int64 {
	bytes, _ := sumKilobytes(readMemoryFile(pid, "status"), "RssAnon", "RssShmem", "VmSwap") // a process that has gone has none
	return bytes
}

// memoryOf divides each page among those who share it, for which the kernel walks the page tables.
func memoryOf(row info) int64 {
	if sharesAddressSpace(row.PID, row.parent) {
		return 0
	}
	rollup := readMemoryFile(row.PID, "smaps_rollup")
	if bytes, found := sumKilobytes(rollup, "Pss_Anon", "Pss_Shmem", "SwapPss"); found {
		return bytes
	}
	if bytes, found := sumKilobytes(rollup, "Pss", "SwapPss"); found { // before Linux 5.3
		return min(bytes, memoryAtMost(row.PID))
	}
	return memoryAtMost(row.PID) // it may not be inspected
}

// readMemoryFile asks another thread if the first has ended, and so shows no memory.
func readMemoryFile(pid int, name string) string {
	showsMemory := func(text string) bool { return strings.Contains(text, "\nRss") }
	text := string(readProc(procPath(pid, name)))
	if showsMemory(text) {
		return text
	}
	threads := dirNames(procPath(pid, "task"))
	if len(threads) < 2 {
		return ""
	}
	return string(readProc(procPath(pid, "task/"+threads[1]+"/"+name)))
}

// sharesAddressSpace finds the child of a vfork, which shows all its parent's memory until it
// execs. Where the system will not say, the answer is no.
func sharesAddressSpace(pid, other int) bool {
	const kcmpVM = 1
	if tableIsOuter() {
		return false
	}
	order, _, errno := unix.Syscall6(unix.SYS_KCMP, uintptr(pid), uintptr(other), kcmpVM, 0, 0, 0)
	return errno == 0 && order == 0
}

// sumKilobytes adds up lines such as "Pss:  12 kB", and reports whether all were there.
func sumKilobytes(text string, names ...string) (bytes int64, found bool) {
	found = true
	for _, name := range names {
		_, rest, _ := strings.Cut(text, "\n"+name+":")
		value, _, _ := strings.Cut(rest, "kB")
		kilobytes, err := strconv.ParseInt(strings.TrimSpace(value), 10, 64)
		found = found && err == nil
		bytes += kilobytes << 10
	}
	return bytes, found
}
