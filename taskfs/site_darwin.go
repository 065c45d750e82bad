package taskfs

import "golang.org/x/sys/unix"

// birthTime is when a file was made, in nanoseconds, or 0 if that is not known.
func birthTime(path string) int64 {
	var stat unix.Stat_t
	if unix.Stat(path, &stat) != nil {
		return 0
	}
	return stat.Btim.Nano()
}
