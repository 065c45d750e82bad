package proc

import (
	"bytes"
	"errors"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// ReopenTerminal opens this process's controlling terminal anew, so that it can be non-blocking
// without being so for all who share the given file. This process must be in its foreground.
func ReopenTerminal(terminal *os.File) (reopened *os.File, err error) {
	err = withDescriptor(terminal, func(fd int) error {
		group, err := unix.IoctlGetUint32(fd, unix.TIOCGPGRP)
		if err != nil {
			return err
		}
		if group == 0 || int(group) != unix.Getpgrp() {
			return errors.New("not in the terminal's foreground")
		}
		reopened, err = os.OpenFile("/proc/self/fd/"+strconv.Itoa(fd), os.O_RDWR|unix.O_NONBLOCK|unix.O_NOCTTY, 0)
		return err
	})
	return reopened, err
}

// OpenOwnState returns a file from which InForeground can judge this process, in any other.
func OpenOwnState() (*os.File, error) { return os.Open("/proc/self/stat") }

// InForeground reports whether the process that called OpenOwnState is neither stopped nor dead,
// and is in the foreground of its controlling terminal.
func InForeground(state *os.File) bool {
	var buf [128]byte // the first eight fields fit
	var n int
	err := withDescriptor(state, func(fd int) (err error) {
		n, err = readAnew(fd, buf[:])
		return err
	})
	if err != nil {
		return false
	}
	const stateField, group, foregroundGroup = 0, 2, 5 // counted from the end of the name
	fields := bytes.Fields(buf[bytes.LastIndexByte(buf[:n], ')')+1 : n])
	return len(fields) > foregroundGroup && bytes.ContainsAny(fields[stateField], "RSD") && bytes.Equal(fields[group], fields[foregroundGroup])
}

// SharesSandbox reports whether a process has the namespaces and the root directory of this one,
// and no_new_privs, which seccomp and Landlock ask for, only if this one has it too.
func SharesSandbox(pid int) bool {
	if pid <= 0 {
		return false
	}
	pid = tablePID(pid)
	for _, kind := range namespaceKinds {
		if inode(procPath(pid, "ns/"+kind)) != inode("/proc/self/ns/"+kind) {
			return false
		}
	}
	restricted := bytes.Contains(readProc(procPath(pid, "status")), []byte("\nNoNewPrivs:\t1"))
	return inode(procPath(pid, "root")) == inode("/") && (!restricted || statusField("NoNewPrivs") == "1")
}
