package proc

import (
	"strconv"

	"golang.org/x/sys/unix"
)

// unlockSlave does as unlockpt(3) and ptsname(3) do.
func unlockSlave(master int) (path string, err error) {
	if err := unix.IoctlSetPointerInt(master, unix.TIOCSPTLCK, 0); err != nil {
		return "", err
	}
	number, err := unix.IoctlGetUint32(master, unix.TIOCGPTN)
	if err != nil {
		return "", err
	}
	return "/dev/pts/" + strconv.Itoa(int(number)), nil
}
