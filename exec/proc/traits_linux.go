package proc

import (
	"fmt"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Traits is a text that stands for what a child inherits beyond its context, such as what setarch,
// choom, numactl and aa-exec set. A trait that cannot be read is the same for everyone.
func Traits() string {
	traits := []string{inheritedSlack().String()}
	for _, name := range []string{"personality", "oom_score_adj", "coredump_filter", "attr/current", "loginuid"} {
		traits = append(traits, string(readProc("/proc/self/"+name)))
	}
	if statusField("Seccomp") == "0" { // a filter may answer these calls with a kill
		keyring, _ := unix.KeyctlGetKeyringID(unix.KEY_SPEC_SESSION_KEYRING, false) // a kernel may have no keys
		traits = append(traits, fmt.Sprint(keyring), memoryPolicy())
	}
	return strings.Join(traits, "\x00")
}

func memoryPolicy() string {
	const mostNodes = 1024
	var mode int32
	var nodes [mostNodes / 64]uint64
	// It fails on a kernel without NUMA, which has no policies.
	_, _, _ = unix.RawSyscall6(unix.SYS_GET_MEMPOLICY, uintptr(unsafe.Pointer(&mode)), uintptr(unsafe.Pointer(&nodes)), mostNodes, 0, 0, 0)
	return fmt.Sprint(mode, nodes)
}
