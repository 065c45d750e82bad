package proc

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// unlockSlave does as grantpt(3), unlockpt(3) and ptsname(3) do.
func unlockSlave(master int) (path string, err error) {
	for _, request := range []uint{unix.TIOCPTYGRANT, unix.TIOCPTYUNLK} {
		if err := unix.IoctlSetInt(master, request, 0); err != nil {
			return "", err
		}
	}
	var name [128]byte // the size is part of the request's number
	//nolint:staticcheck // x/sys has no wrapper
	_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(master), unix.TIOCPTYGNAME, uintptr(unsafe.Pointer(&name)))
	if errno != 0 {
		return "", errno
	}
	return unix.ByteSliceToString(name[:]), nil
}
