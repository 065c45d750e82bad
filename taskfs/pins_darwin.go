package taskfs

// F_OFD_SETLK and F_OFD_GETLK of XNU's sys/fcntl.h, which x/sys lacks.
const (
	setRangeLock = 90
	getRangeLock = 92
)
