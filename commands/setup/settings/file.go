package settings

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"

	"tasks/taskfs/disk"
	"tasks/taskfs/units"
)

const (
	largestFile = units.Size(64 << 20)
	mostLinks   = 40
)

// File is a settings file, which need not exist yet.
type File struct {
	*Document
	Path string

	original string
	info     fs.FileInfo // nil if it does not exist
}

// Load reads and parses a file.
func Load(path string, format Format) (*File, error) {
	text, info, err := read(path)
	if err != nil {
		return nil, err
	}
	document, err := Parse(format, text)
	if err != nil {
		return nil, err
	}
	return &File{document, path, text, info}, nil
}

func read(path string) (string, fs.FileInfo, error) {
	info, err := os.Stat(path) // first, because opening a FIFO would block
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", nil, nil
	case err != nil:
		return "", nil, err
	case !info.Mode().IsRegular():
		return "", nil, errors.New("it is not a regular file")
	case info.Size() > int64(largestFile):
		return "", nil, fmt.Errorf("it is larger than %s", largestFile)
	}
	data, err := os.ReadFile(path)
	return string(data), info, err
}

// Changed reports whether there is anything to save.
func (f *File) Changed() bool { return f.String() != f.original }

// CheckWritable refuses a file that was made read-only, which a rename would replace all the same.
func (f *File) CheckWritable() error {
	if f.info == nil || !f.Changed() {
		return nil
	}
	return unix.Access(f.Path, unix.W_OK)
}

// Save replaces the file, or the one that it links to. It returns the backup's path, if
// there was anything to back up.
func (f *File) Save() (backup string, err error) {
	target, err := Resolve(f.Path)
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
		return "", err
	}
	draft, err := os.CreateTemp(filepath.Dir(target), filepath.Base(target)+".new-*")
	if err != nil {
		return "", err
	}
	defer os.Remove(draft.Name()) // it has gone already, unless a step failed
	if err := f.fill(draft, f.String()); err != nil {
		return "", err
	}
	if f.info != nil {
		backup, err = f.backUp()
		if err != nil {
			return "", err
		}
	}
	// The agents rewrite their own settings as they run.
	now, _, err := read(f.Path)
	if err != nil {
		return "", err
	}
	if now != f.original {
		return "", errors.New("another program has just changed it")
	}
	if err := os.Rename(draft.Name(), target); err != nil {
		return "", err
	}
	return backup, disk.SyncDir(filepath.Dir(target))
}

// backUp never overwrites an earlier backup.
func (f *File) backUp() (string, error) {
	path := f.Path + ".before-tasks"
	for n := 2; ; n++ {
		backup, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if errors.Is(err, fs.ErrExist) {
			path = fmt.Sprintf("%s.before-tasks.%d", f.Path, n)
			continue
		}
		if err != nil {
			return "", err
		}
		if err := f.fill(backup, f.original); err != nil {
			_ = os.Remove(path) // the original is untouched, whether or not the fragment stays
			return "", err
		}
		return path, disk.SyncDir(filepath.Dir(path))
	}
}

// fill writes a new file durably, with the original's owner and mode, and closes it.
func (f *File) fill(file *os.File, text string) error {
	defer file.Close() // Sync has reported whatever Close could
	if _, err := file.WriteString(text); err != nil {
		return err
	}
	if f.info != nil {
		owner := f.info.Sys().(*syscall.Stat_t)
		// Only root may give a file away, and anyone else's new file is rightly their own.
		if err := file.Chown(int(owner.Uid), int(owner.Gid)); err != nil && os.Geteuid() == 0 {
			return err
		}
		if err := file.Chmod(f.info.Mode().Perm()); err != nil {
			return err
		}
	}
	return file.Sync()
}

// Resolve follows every link in an absolute path, even to something that does not exist yet.
func Resolve(path string) (string, error) {
	for range mostLinks {
		resolved, err := filepath.EvalSymlinks(path)
		if !errors.Is(err, fs.ErrNotExist) {
			return resolved, err
		}
		dir, err := Resolve(filepath.Dir(path))
		if err != nil {
			return "", err
		}
		path = filepath.Join(dir, filepath.Base(path))
		link, err := os.Readlink(path)
		if err != nil {
			return path, disk.IgnoreMissing(err)
		}
		path = link
		if !filepath.IsAbs(link) {
			path = filepath.Join(dir, link)
		}
	}
	return "", unix.ELOOP
}
