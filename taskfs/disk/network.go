package disk

import (
	"errors"
	"path/filepath"
	"strings"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// lookUp is call for a system call that finds a file by its name.
//
// FUSE and NFS can report a file as missing while a rename replaces it. So on a network file
// system only a second miss counts, and a third in case another rename had begun.
func lookUp(action, path string, syscall func() error) error {
	err := call(action, path, syscall)
	if !isMiss(err) || isKnownLocal(path) || !OnNetwork(filepath.Dir(path)) {
		return err
	}
	for range 2 {
		awaitRename(path)
		err = call(action, path, syscall)
		if !isMiss(err) {
			break
		}
	}
	return err
}

// localTree, with its final slash, is a directory that was found to be on no network.
var localTree atomic.Pointer[string]

// NoteIfLocal spares each miss below a directory the question of where it is. It keeps the last
// directory only, since a process works on one root.
func NoteIfLocal(dir string) {
	if !OnNetwork(dir) {
		localTree.Store(new(dir + "/"))
	}
}

func isKnownLocal(path string) bool {
	tree := localTree.Load()
	return tree != nil && strings.HasPrefix(path, *tree)
}

func isMiss(err error) bool { return errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ESTALE) }

// awaitRename waits for a rename under way beside path. The kernel holds the directory's lock
// through one, and needs that lock to look for a name that it has not cached.
func awaitRename(path string) {
	var stat unix.Stat_t
	_ = unix.Lstat(path+"~absent", &stat) // it is meant to fail
}
