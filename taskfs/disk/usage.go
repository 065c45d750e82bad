package disk

import (
	"io/fs"
	"path/filepath"
	"syscall"
)

// Usage is the room that a directory and all below it take, as du counts it. It follows no
// symbolic link below the directory, and leaves out what it cannot read.
func Usage(dir string) (bytes int64) {
	const blockSize = 512
	type identity struct{ device, inode uint64 }
	linked := map[identity]bool{}
	_ = filepath.WalkDir(dir+"/", func(_ string, entry fs.DirEntry, err error) error { // it fails only if this function does
		if err != nil {
			return nil //nolint:nilerr // the rest still counts
		}
		info, err := entry.Info()
		if err != nil {
			return nil //nolint:nilerr // it has just been removed
		}
		stat := info.Sys().(*syscall.Stat_t)
		if stat.Nlink > 1 && !entry.IsDir() {
			id := identity{uint64(stat.Dev), stat.Ino} //nolint:unconvert // it is narrower on macOS
			if linked[id] {
				return nil
			}
			linked[id] = true
		}
		bytes += stat.Blocks * blockSize
		return nil
	})
	return bytes
}
