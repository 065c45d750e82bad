// Package disk has the system calls that the storage packages share.
//
// Every call is retried on EINTR and names its path in its error. Every call that alters
// the disk is a crash point, at which tests can kill the process or inject an error. Files
// are raw descriptors, because package os spends five more system calls on each one to
// offer it to the poller.
package disk

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"tasks/taskfs/crash"
	"tasks/taskfs/parallel"
)

const (
	// FileMode keeps a file private.
	FileMode = 0o600
	dirMode  = 0o700

	// BlockSize is the least that a file system allocates at a time.
	BlockSize = 4096

	// StagedSuffix marks a file that is prepared but not published. No task.FileName ends so.
	StagedSuffix = "~new"
)

// call runs a system call again if a signal interrupts it, and names it in the error.
func call(action, path string, syscall func() error) error {
	err := syscall()
	for errors.Is(err, unix.EINTR) {
		err = syscall()
	}
	if err != nil {
		return &fs.PathError{Op: action, Path: path, Err: err}
	}
	return nil
}

// mutate is call for a system call that alters the disk.
func mutate(action, path string, syscall func() error) error {
	if err := crash.At(action, path); err != nil {
		return &fs.PathError{Op: action, Path: path, Err: err}
	}
	return call(action, path, syscall)
}

// File is an open descriptor.
type File struct {
	FD   int
	Path string
}

// Open opens a file, close-on-exec.
func Open(path string, flags int) (File, error) {
	f := File{FD: -1, Path: path}
	open := func() (err error) {
		f.FD, err = unix.Open(path, flags|unix.O_CLOEXEC, FileMode)
		return err
	}
	var err error
	if flags&unix.O_CREAT != 0 {
		err = mutate("create", path, open)
	} else {
		err = lookUp("open", path, open)
	}
	return f, err
}

// With opens path for the length of one callback.
func With(path string, flags int, use func(File) error) error {
	f, err := Open(path, flags)
	if err != nil {
		return err
	}
	defer f.Close()
	return use(f)
}

// Close drops its error: data that matters has been synced.
func (f File) Close() { _ = unix.Close(f.FD) }

// Size is the file's length.
func (f File) Size() (int64, error) {
	var stat unix.Stat_t
	err := call("stat", f.Path, func() error { return unix.Fstat(f.FD, &stat) })
	return stat.Size, err
}

// ReadAt fills buf, or as much of it as the file holds.
func (f File) ReadAt(buf []byte, offset int64) ([]byte, error) {
	filled := 0
	for filled < len(buf) {
		n, err := f.read(buf[filled:], offset+int64(filled))
		if err != nil {
			return nil, err
		}
		if n == 0 {
			break
		}
		filled += n
	}
	return buf[:filled], nil
}

func (f File) read(buf []byte, offset int64) (n int, err error) {
	err = call("read", f.Path, func() (err error) {
		n, err = unix.Pread(f.FD, buf, offset)
		return err
	})
	return max(n, 0), err
}

// WriteAt reports how much it wrote, which on a full disk may be a part.
func (f File) WriteAt(data []byte, offset int64) (written int, err error) {
	for written < len(data) && err == nil {
		err = mutate("write", f.Path, func() error {
			n, err := unix.Pwrite(f.FD, data[written:], offset+int64(written))
			written += max(n, 0)
			return err
		})
	}
	return written, err
}

// Write is WriteAt, without the count.
func (f File) Write(data []byte, offset int64) error {
	_, err := f.WriteAt(data, offset)
	return err
}

// Sync makes the file's data durable.
func (f File) Sync() error { return mutate("sync", f.Path, func() error { return syncData(f.FD) }) }

// Truncate sets the file's length.
func (f File) Truncate(size int64) error {
	return mutate("truncate", f.Path, func() error { return unix.Ftruncate(f.FD, size) })
}

// TryLock takes a flock, or fails with EWOULDBLOCK.
func (f File) TryLock(how int) error {
	return call("lock", f.Path, func() error { return unix.Flock(f.FD, how|unix.LOCK_NB) })
}

// Lock waits for an exclusive flock.
func (f File) Lock() error {
	return call("lock", f.Path, func() error { return unix.Flock(f.FD, unix.LOCK_EX) })
}

// maxFileBytes is more than any record, result or index page, and keeps a damaged
// one from taking all memory.
const maxFileBytes = 256 << 20

// ReadFile reads a whole file. It does not block on a FIFO.
func ReadFile(path string) ([]byte, error) { return ReadFileUpTo(path, maxFileBytes) }

// ReadFileUpTo is ReadFile that fails with EFBIG if the file is longer than a limit of a block or more.
func ReadFileUpTo(path string, limit int64) (data []byte, err error) {
	err = With(path, unix.O_RDONLY|unix.O_NONBLOCK, func(f File) error {
		var block [BlockSize]byte
		n, err := f.read(block[:], 0)
		data = slices.Clone(block[:n])
		// Most files end within a block, and no file system cuts so small a read short.
		for more := n == len(block); more && err == nil; {
			data, more, err = f.readMore(data, limit)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return data, nil
}

// readMore extends data to the file's present size, and reports whether the file has grown since.
func (f File) readMore(data []byte, limit int64) (all []byte, grown bool, err error) {
	size, err := f.Size()
	if err != nil {
		return nil, false, err
	}
	if max(size, int64(len(data))) > limit {
		return nil, false, &fs.PathError{Op: "read", Path: f.Path, Err: unix.EFBIG}
	}
	data = slices.Grow(data, max(int(size)-len(data), 0)+1)
	more, err := f.ReadAt(data[len(data):cap(data)], int64(len(data)))
	data = data[:len(data)+len(more)]
	return data, len(data) == cap(data), err
}

// ReadNames lists a directory, less what is staged in it. A missing one is empty.
func ReadNames(path string) (names []string, err error) {
	err = With(path, unix.O_RDONLY|unix.O_DIRECTORY, func(dir File) (err error) {
		names, err = dir.names()
		return err
	})
	return slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, StagedSuffix) }), IgnoreMissing(err)
}

func (f File) names() (names []string, err error) {
	err = call("list", f.Path, func() error {
		var buf [8192]byte
		for {
			n, err := unix.ReadDirent(f.FD, buf[:])
			if n <= 0 {
				return err
			}
			_, _, names = unix.ParseDirent(buf[:n], -1, names)
		}
	})
	return names, err
}

// Size is the length of the file at path. It does not follow a link.
func Size(path string) (int64, error) {
	var stat unix.Stat_t
	err := lookUp("stat", path, func() error { return unix.Lstat(path, &stat) })
	return stat.Size, err
}

// Exists reports whether anything is at path.
func Exists(path string) bool {
	_, err := Size(path)
	return err == nil
}

// IgnoreMissing turns "no such file" into nil.
func IgnoreMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// WriteFile creates or overwrites a file, and syncs it if durable is set.
func WriteFile(path string, data []byte, durable bool) error {
	return With(path, unix.O_WRONLY|unix.O_CREAT|unix.O_TRUNC, func(f File) error {
		if err := f.Write(data, 0); err != nil || !durable {
			return err
		}
		return f.Sync()
	})
}

// ReplaceFile puts a new file in place of an old one, and leaves alone any other link to that.
func ReplaceFile(path string, data []byte) error { return stageAndRename(path, data, false) }

// ReplaceSynced is ReplaceFile, with the data on the drive before the file has its name.
func ReplaceSynced(path string, data []byte) error { return stageAndRename(path, data, true) }

// ReplaceDurably replaces a file atomically and syncs it, without the journal.
func ReplaceDurably(path string, data []byte) error {
	if err := ReplaceSynced(path, data); err != nil {
		return err
	}
	return SyncDir(filepath.Dir(path))
}

func stageAndRename(path string, data []byte, durable bool) error {
	staged := path + StagedSuffix
	if err := WriteFile(staged, data, durable); err != nil {
		_ = Remove(staged) // if it stays, the next attempt overwrites it
		return err
	}
	return Rename(staged, path)
}

// SyncDir makes a directory's entries durable.
func SyncDir(path string) error {
	return With(path, unix.O_RDONLY|unix.O_DIRECTORY, func(dir File) error {
		return mutate("sync", path, func() error { return syncDir(dir.FD) })
	})
}

// SyncDirs is SyncDir for many directories, less those that are missing. On macOS it only hands
// them to the drive, which stores them at the next Sync of any file.
func SyncDirs(dirs []string) error {
	return parallel.Each(len(dirs), parallel.RemovalWorkers, func(i int) error {
		path := dirs[i]
		return IgnoreMissing(With(path, unix.O_RDONLY|unix.O_DIRECTORY, func(dir File) error {
			return mutate("sync", path, func() error { return unix.Fsync(dir.FD) })
		}))
	})
}

// SyncAll makes all that was written below path durable, by syncing its file system.
func SyncAll(path string) error {
	return With(path, unix.O_RDONLY|unix.O_DIRECTORY, func(dir File) error {
		return mutate("syncfs", path, func() error { return syncFS(dir) })
	})
}

// MakeDir makes a directory, unless it is there.
func MakeDir(path string) error {
	err := MakeNewDir(path)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

// MakeNewDir makes a directory, and fails if it is there.
func MakeNewDir(path string) error {
	return mutate("mkdir", path, func() error { return unix.Mkdir(path, dirMode) })
}

// MakeDirs makes a directory and its missing parents.
func MakeDirs(path string) error {
	err := MakeDir(path)
	if parent := filepath.Dir(path); errors.Is(err, fs.ErrNotExist) && parent != path {
		if err := MakeDirs(parent); err != nil {
			return err
		}
		return MakeDir(path)
	}
	return err
}

// Rename moves a file or a directory.
func Rename(from, to string) error {
	return mutate("rename", to, func() error { return unix.Rename(from, to) })
}

// Link makes a hard link.
func Link(from, to string) error {
	return mutate("link", to, func() error { return unix.Link(from, to) })
}

// Replacing runs create, and again after removing whatever was in its way.
func Replacing(path string, create func() error) error {
	err := create()
	if errors.Is(err, fs.ErrExist) {
		if err := Remove(path); err != nil {
			return err
		}
		return create()
	}
	return err
}

// IsLocked is ProbeLock, with an error taken for no.
func IsLocked(path string) bool {
	locked, err := ProbeLock(path)
	return err == nil && locked
}

// ProbeLock reports whether path has an exclusive flock. It probes with a shared one, so
// that probes do not mistake each other for the holder.
func ProbeLock(path string) (locked bool, err error) {
	err = With(path, unix.O_RDONLY|unix.O_NONBLOCK, func(f File) error { return f.TryLock(unix.LOCK_SH) })
	if errors.Is(err, unix.EWOULDBLOCK) {
		return true, nil
	}
	return false, IgnoreMissing(err)
}

// IsFull reports whether an error means that the disk or a quota is used up.
func IsFull(err error) bool { return errors.Is(err, unix.ENOSPC) || errors.Is(err, unix.EDQUOT) }

// Symlink makes a symbolic link at path.
func Symlink(target, path string) error {
	return mutate("symlink", path, func() error { return unix.Symlink(target, path) })
}

// MakeFIFO makes a fresh FIFO, in place of whatever was at path.
func MakeFIFO(path string) error {
	return Replacing(path, func() error {
		return mutate("mkfifo", path, func() error { return unix.Mkfifo(path, FileMode) })
	})
}

// Replace renames from over to, without flushing it.
func Replace(from, to string) error {
	return mutate("rename", to, func() error { return replace(from, to) })
}

// Reserve takes room for a later write, without changing the file's size.
func (f File) Reserve(offset, length int64) error {
	return mutate("reserve", f.Path, func() error { return reserve(f.FD, offset, length) })
}
