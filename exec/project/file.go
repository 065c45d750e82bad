package project

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"tasks/exec/request"
	"tasks/taskfs/fault"
	"tasks/taskfs/textutil"
)

// File is a project's file. Its directory, which has no link in it, identifies the project.
type File struct{ Dir, Name string }

// Path is where the file is.
func (f File) Path() string { return filepath.Join(f.Dir, f.Name) }

// Locate returns the file that the caller gave, that of the directory given, or else the nearest.
func Locate(given string) (File, error) {
	if given == "" {
		return nearest()
	}
	info, err := os.Stat(given)
	if err != nil || !info.IsDir() { // a missing file is for its reader to report
		dir, name := filepath.Split(given)
		dir, err := resolve(dir)
		return File{dir, name}, err
	}
	dir, err := resolve(given)
	if err != nil {
		return File{}, err
	}
	file, found := In(dir)
	if !found {
		return File{}, fault.Invalidf("there is no tasks.toml or Procfile in %s", textutil.Quote(given))
	}
	return file, nil
}

// In returns the project file of a directory.
func In(dir string) (file File, found bool) {
	for _, name := range []string{"tasks.toml", "Procfile"} {
		file = File{dir, name}
		if _, err := os.Lstat(file.Path()); err == nil {
			return file, true
		}
	}
	return File{}, false
}

func nearest() (File, error) {
	for _, dir := range AroundCaller() {
		if file, found := In(dir); found {
			return file, checkTrusted(file)
		}
	}
	return File{}, ErrNoProject()
}

// ErrNoProject says that the caller is in no project.
func ErrNoProject() error {
	return fault.Invalidf("there is no tasks.toml or Procfile in this directory or above it").Hintf("write one, or name one with --file")
}

// checkTrusted refuses a file that anyone could have left in the caller's way, as in /tmp.
func checkTrusted(file File) error {
	dir, err := os.Stat(file.Dir)
	if err != nil {
		return fault.Invalidf("%w", err)
	}
	info, err := os.Lstat(file.Path())
	if err != nil {
		return fault.Invalidf("%w", err)
	}
	stat, known := info.Sys().(*syscall.Stat_t)
	isShared := dir.Mode()&fs.ModeSticky != 0 && dir.Mode()&0o002 != 0
	if isShared && known && int(stat.Uid) != os.Geteuid() {
		return fault.Refusedf("%s is another user's, in a directory that everyone may write", textutil.Quote(file.Path())).Hintf("if you trust it, name it with --file")
	}
	return nil
}

func resolve(given string) (string, error) {
	dir, err := request.Absolute(given)
	if err != nil {
		return "", err
	}
	dir, err = filepath.EvalSymlinks(dir)
	if err != nil {
		return "", fault.Invalidf("cannot read %s: %w", textutil.Quote(given), fault.Reason(err))
	}
	return dir, nil
}

// AroundCaller is Upward from the current directory. One that has gone is in no project.
func AroundCaller() []string {
	here, err := resolve("")
	if err != nil {
		return nil
	}
	return Upward(here)
}

// Upward lists an absolute directory and all those above it, nearest first.
func Upward(dir string) []string {
	dirs := []string{dir}
	for dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
		dirs = append(dirs, dir)
	}
	return dirs
}
