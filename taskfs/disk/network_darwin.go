package disk

import "golang.org/x/sys/unix"

// OnNetwork reports whether path is on a file system that other hosts may have mounted too.
func OnNetwork(path string) bool {
	var stat unix.Statfs_t
	return unix.Statfs(path, &stat) == nil && stat.Flags&unix.MNT_LOCAL == 0
}
