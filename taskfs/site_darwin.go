package taskfs

import "golang.org/x/sys/unix"

// onNetwork reports whether path is on a file system that other hosts may have mounted too.
func onNetwork(path string) bool {
	var stat unix.Statfs_t
	return unix.Statfs(path, &stat) == nil && stat.Flags&unix.MNT_LOCAL == 0
}

// birthTime is when a file was made, in nanoseconds, or 0 if that is not known.
func birthTime(path string) int64 {
	var stat unix.Stat_t
	if unix.Stat(path, &stat) != nil {
		return 0
	}
	return stat.Btim.Nano()
}
