package taskfs

import "golang.org/x/sys/unix"

// These locks belong to the open file, so closing another descriptor of the root leaves them.
const (
	setRangeLock = unix.F_OFD_SETLK
	getRangeLock = unix.F_OFD_GETLK
)
