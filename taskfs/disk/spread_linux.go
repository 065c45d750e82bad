package disk

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// Spread has each new subdirectory of dir placed in a block group of its own, as chattr +T
// does, if dir is on ext4 without a journal. There, making a file means stepping over every
// inode of the group that was freed in the last minutes, and each task frees three.
func Spread(dir string) {
	const topDirFlag = 0x00020000 // FS_TOPDIR_FL

	// It is a hint, so any step may fail.
	_ = With(dir, unix.O_RDONLY|unix.O_DIRECTORY, func(f File) error {
		if !onExt4WithoutJournal(f) {
			return nil
		}
		flags, err := unix.IoctlGetUint32(f.FD, unix.FS_IOC_GETFLAGS)
		if err != nil {
			return err
		}
		return unix.IoctlSetPointerInt(f.FD, unix.FS_IOC_SETFLAGS, int(flags|topDirFlag))
	})
}

func onExt4WithoutJournal(f File) bool {
	var stat unix.Stat_t
	if unix.Fstat(f.FD, &stat) != nil {
		return false
	}
	device, err := os.Readlink(fmt.Sprintf("/sys/dev/block/%d:%d", unix.Major(stat.Dev), unix.Minor(stat.Dev)))
	if err != nil {
		return false
	}
	thread, err := ReadFile("/sys/fs/ext4/" + filepath.Base(device) + "/journal_task")
	return err == nil && bytes.HasPrefix(thread, []byte("<none>"))
}
