package taskfs

import "golang.org/x/sys/unix"

// birthTime is when a file was made, in nanoseconds, or 0 if that is not known. No copy keeps it.
func birthTime(path string) int64 {
	var stat unix.Statx_t
	err := unix.Statx(unix.AT_FDCWD, path, 0, unix.STATX_BTIME, &stat)
	if err != nil || stat.Mask&unix.STATX_BTIME == 0 {
		return 0
	}
	return stat.Btime.Sec*1e9 + int64(stat.Btime.Nsec)
}
