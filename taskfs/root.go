package taskfs

import (
	"errors"
	"fmt"
	"hash/fnv"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"tasks/taskfs/disk"
	"tasks/taskfs/fault"
	"tasks/taskfs/ipc"
	"tasks/taskfs/journal"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// ErrNoRoot is the error of a transaction on a root that does not exist, or no
// longer does.
var ErrNoRoot = errors.New("the state root does not exist")

// Root is a state root, which need not exist yet. It is safe for concurrent use.
type Root struct {
	path   string
	host   Host
	tree   journal.Tree
	txLock TxLock
}

// Host is what a root must be told about the machine.
type Host struct {
	// Boot is the boot id, which may be empty, or a container's own.
	Boot       string
	BootMasked bool
	// BootName differs after every reboot, and perhaps more often.
	BootName string
	// OpenFiles, if set, reports whether a process is alive, and lists what it has open.
	OpenFiles func(task.Binding) (paths []string, alive bool)
	// Stuck, if set, is asked now and then while another process holds the lock at
	// path. An error ends the wait.
	Stuck func(path string) error
}

type format struct {
	Version int `json:"version"`
}

// DefaultPath is the root of a caller who names none.
func DefaultPath() (string, error) {
	state := os.Getenv("XDG_STATE_HOME")
	home, err := os.UserHomeDir()
	if err != nil && !filepath.IsAbs(state) {
		return "", fault.Errorf(fault.Storage, "cannot find a state root: %w", err).Hintf("set TASKS_DIR")
	}
	return defaultPathIn(state, home), nil
}

func defaultPathIn(stateHome, home string) string {
	if filepath.IsAbs(stateHome) {
		return filepath.Join(stateHome, "tasks")
	}
	return filepath.Join(home, ".local", "state", "tasks")
}

// Open checks that path is a state root that this user and build may use, or
// could become one. It writes nothing.
func Open(path string, host Host) (*Root, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, fmt.Errorf("cannot resolve the state root: %w", err)
	}
	root := &Root{path: path, host: host}
	root.txLock = TxLock{root: root, stuck: host.Stuck}
	root.tree = journal.Tree{
		Path:        path,
		Boot:        host.BootName,
		Exists:      root.Exists,
		TrashName:   tmpName,
		Wake:        func(fifo string) { ipc.Notify(fifo, ipc.Notification{}) },
		Lane:        taskDirOf,
		MadeParent:  root.spreadShards,
		Init:        func() error { return disk.MakeDir(root.abs(envDir)) },
		AfterReplay: environments{root}.sweep,
	}
	return root, root.inspect()
}

// Path is the root's absolute path.
func (r *Root) Path() string { return r.path }

// Tag is a short name for the root that is the same by whatever path it is
// reached, or empty if the root does not exist.
func (r *Root) Tag() string { return TagOf(r.path) }

// TagOf is the Tag of the root at path.
func TagOf(path string) string {
	var stat unix.Stat_t
	if unix.Stat(path, &stat) != nil {
		return ""
	}
	hash := fnv.New32a()
	fmt.Fprint(hash, stat.Dev, stat.Ino)
	return fmt.Sprintf("%08X", hash.Sum32())
}

// HasTask reports whether the root at path, which need not be open, holds a task.
func HasTask(path string, key task.Key) bool {
	other := &Root{path: path}
	return disk.Exists(other.Dir(key).Path())
}

// Exists reports whether anything was ever written to the root.
func (r *Root) Exists() bool { return disk.Exists(r.abs(formatFile)) }

// Writable reports whether this caller has the permission to change the root.
func (r *Root) Writable() bool { return unix.Access(r.path, unix.W_OK) == nil }

func (r *Root) inspect() error {
	var stat unix.Stat_t
	switch err := unix.Stat(r.path, &stat); {
	case errors.Is(err, unix.ENOENT):
		return nil
	case err != nil:
		return fmt.Errorf("cannot use the state root %s: %w", r.path, err)
	case stat.Mode&unix.S_IFMT != unix.S_IFDIR:
		return fmt.Errorf("the state root %s is not a directory", r.path)
	case int(stat.Uid) != os.Geteuid():
		return fault.Errorf(fault.Storage, "the state root %s belongs to another user (uid %d)", r.path, stat.Uid).
			Hintf("set TASKS_DIR to a directory of your own")
	case stat.Mode&0o002 != 0:
		return fault.Errorf(fault.Storage, "everyone may write the state root %s, and so run commands as you", r.path).
			Hintf("set TASKS_DIR to a private directory, or remove that permission with chmod o-w")
	}
	disk.NoteIfLocal(r.path)
	data, err := disk.ReadFile(r.abs(formatFile))
	if errors.Is(err, fs.ErrNotExist) {
		return r.checkVacant()
	} else if err != nil {
		return err
	}
	var stored format
	if _, err := textutil.ParseJSON(data, &stored); err != nil || stored.Version < 1 {
		return fault.Errorf(fault.Storage, "%s names no format version", r.abs(formatFile)).
			Hintf(`if this is a state root of this release, the file should hold {"version":%d}`, task.Version)
	}
	if stored.Version > task.Version {
		return fault.Errorf(fault.Storage, "the state root %s has format %d, which is newer than this build's format %d",
			r.path, stored.Version, task.Version).Hintf("upgrade tasks")
	}
	return nil
}

// checkVacant keeps a mistaken --dir from scattering state among someone's files.
func (r *Root) checkVacant() error {
	names, err := disk.ReadNames(r.path)
	if err != nil || slices.Contains(names, formatFile) { // another caller has just made it
		return err
	}
	for _, name := range names {
		if name != lockFile && name != "lost+found" && (name != configFile || !hasOwnConfig(r)) {
			return fault.Invalidf("%s holds other files and is not a state root", r.path).
				Hintf("--dir says where tasks keeps its state; to run a command in a directory, use --cwd")
		}
	}
	return nil
}

// Create makes the root if it is not there.
func (r *Root) Create() error {
	if r.Exists() {
		return nil
	}
	if err := disk.MakeDirs(r.path); err != nil {
		return fmt.Errorf("cannot make the state root: %w", err)
	}
	if err := r.inspect(); err != nil {
		return err
	}
	return r.txLock.hold(func() error {
		if r.Exists() {
			return nil
		}
		data, err := textutil.JSONLine(format{task.Version})
		if err != nil {
			return err
		}
		if err := syncParents(r.path); err != nil {
			return err
		}
		return disk.ReplaceDurably(r.abs(formatFile), data)
	})
}

// syncParents makes a new directory's path durable. It syncs every ancestor that this user
// may write, since an earlier caller may have made it and been killed before its own sync.
func syncParents(path string) error {
	for {
		parent := filepath.Dir(path)
		writable := unix.Access(parent, unix.R_OK|unix.W_OK) == nil
		if parent == path || !writable {
			return nil
		}
		err := disk.SyncDir(parent)
		if err != nil && !errors.Is(err, unix.EINVAL) { // not every file system syncs directories
			return err
		}
		path = parent
	}
}

// IsFull reports whether an error means that the disk or a quota is used up.
func IsFull(err error) bool { return disk.IsFull(err) }

// IsReadOnly reports whether an error means that the caller may not write the root:
// it lacks the permission, or the root is foreign.
func IsReadOnly(err error) bool {
	return errors.Is(err, unix.EROFS) || errors.Is(err, fs.ErrPermission) || AsForeign(err) != nil
}
