package proc

import "golang.org/x/sys/unix"

// ReadNow reads a non-blocking descriptor.
func ReadNow(fd int, buf []byte) (int, error) { return unix.Read(fd, buf) }

// WriteNow writes to a non-blocking descriptor.
func WriteNow(fd int, data []byte) (int, error) { return unix.Write(fd, data) }
