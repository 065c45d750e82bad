package taskfs

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"tasks/taskfs/disk"
	"tasks/taskfs/journal"
	"tasks/taskfs/parallel"
	"tasks/taskfs/task"
)

// staging/N stands for a batch that is not committed: see batch.go. It is flocked by the process
// that is staging the batch, or taking it back. In it are:
const (
	// stageList has a line for each task of the batch, which is durable before the task's directory
	// is made. So whatever a power cut leaves of that can be found.
	stageList = "tasks"
	// robbedMark says that another caller has taken one of the ids.
	robbedMark = "robbed"
)

// errStaged is what a task of such a batch loads as.
var errStaged = fmt.Errorf("%w", ErrNoTask)

func stageDir(name int64) string { return stagingDir + "/" + strconv.FormatInt(name, 10) }

// stage is a batch's directory, and the flock on it.
type stage struct {
	root   *Root
	name   int64
	lock   disk.File
	listed int64 // the size of its list
}

func (s *stage) path() string { return s.root.abs(stageDir(s.name)) }

func (s *stage) file(name string) string { return s.path() + "/" + name }

// createStage takes the flock before the directory has its name, or it would seem abandoned.
func createStage(r *Root, name int64) (*stage, error) {
	const unnamed = stagingDir + "/" + disk.StagedSuffix
	s := &stage{root: r, name: name}
	err := r.exclusively(func(*journal.Journal) (err error) {
		if err := r.tree.InDir(unnamed, disk.MakeDir); err != nil {
			return err
		}
		s.lock, err = lockDir(r.abs(unnamed))
		if err != nil {
			return err
		}
		err = disk.Rename(r.abs(unnamed), s.path())
		if err != nil {
			s.lock.Close()
		}
		return err
	})
	return s, err
}

func lockDir(path string) (disk.File, error) {
	dir, err := disk.Open(path, unix.O_RDONLY|unix.O_DIRECTORY)
	if err != nil {
		return dir, err
	}
	if err := dir.TryLock(unix.LOCK_EX); err != nil {
		dir.Close()
		return dir, err
	}
	return dir, nil
}

// list adds tasks to the list, durably.
func (s *stage) list(keys []task.Key) error {
	var lines []byte
	for _, key := range keys {
		lines = append(lines, key...)
		lines = append(lines, '\n')
	}
	err := disk.With(s.file(stageList), unix.O_WRONLY|unix.O_CREAT, func(f disk.File) error {
		if err := f.Write(lines, s.listed); err != nil {
			return err
		}
		return f.Sync()
	})
	if err == nil && s.listed == 0 {
		err = syncNames(s.root, stageDir(s.name)+"/"+stageList)
	}
	s.listed += int64(len(lines))
	return err
}

// keys reads the list, less what a power cut has torn.
func (s *stage) keys() (keys []task.Key, err error) {
	data, err := disk.ReadFile(s.file(stageList))
	for line := range strings.Lines(string(data)) {
		text, whole := strings.CutSuffix(line, "\n")
		if key := task.Key(text); whole && isKey(key) && !strings.ContainsRune(text, 0) {
			keys = append(keys, key)
		}
	}
	return keys, disk.IgnoreMissing(err)
}

func (s *stage) robbed() bool { return disk.Exists(s.file(robbedMark)) }

// close takes back whatever was not committed, and gives up the flock.
func (s *stage) close() error {
	defer s.lock.Close()
	if !disk.Exists(s.path()) {
		return nil
	}
	// A commit that its writer could not publish is completed here, and takes the list with it.
	var keys []task.Key
	err := s.root.exclusively(func(*journal.Journal) (err error) {
		keys, err = s.keys()
		return err
	})
	if err != nil || !disk.Exists(s.path()) {
		return err
	}
	if err := s.removeTasks(keys); err != nil {
		return err
	}
	if err := disk.Remove(s.root.abs(envFile(s.name))); err != nil {
		return err
	}
	if err := disk.SyncAll(s.root.path); err != nil { // or a power cut could bring them back as tasks
		return err
	}
	return s.root.exclusively(func(*journal.Journal) error {
		defer disk.RemoveEmptyDir(s.root.abs(stagingDir))
		return disk.Remove(s.path())
	})
}

// removalSlice is how many staged tasks are removed under one hold of the lock.
const removalSlice = 256

func (s *stage) removeTasks(keys []task.Key) error {
	for slice := range slices.Chunk(keys, removalSlice) {
		s.root.TxLock().GiveWay()
		err := s.root.exclusively(func(*journal.Journal) error {
			return parallel.Each(len(slice), parallel.CoreWorkers(), func(i int) error { return s.removeTask(s.root.Dir(slice[i])) })
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// removeTask spares a task that another caller has admitted under the same id.
func (s *stage) removeTask(dir Dir) error {
	record, _, err := dir.read()
	torn := errors.Is(err, ErrNoTask) || errors.Is(err, ErrDamaged)
	if torn || err == nil && record.Batch == s.name {
		return disk.Remove(dir.Path())
	}
	return err
}

// stages lists the batches that are not committed. It holds none of their flocks.
func stages(r *Root) (all []*stage, err error) {
	names, err := disk.ReadNames(r.abs(stagingDir))
	for _, name := range names {
		if n := number(name); n > 0 {
			all = append(all, &stage{root: r, name: n})
		}
	}
	return all, err
}

// DropAbandonedBatches takes back each batch whose process died before the commit.
func (r *Root) DropAbandonedBatches() error {
	all, err := stages(r)
	if err != nil {
		return err
	}
	for _, s := range all {
		s.lock, err = lockDir(s.path())
		if err == nil {
			err = s.close()
		}
		if disk.IgnoreMissing(err) != nil && !errors.Is(err, unix.EWOULDBLOCK) {
			return err
		}
	}
	return nil
}

// root is the root that a task's directory is in, good only for making paths.
func (d Dir) root() *Root { return &Root{path: strings.TrimSuffix(d.path, "/"+taskDir(d.key))} }

// holdsStaged reports whether a record that was read from the directory is no task. A batch that
// is taken back loses its records before its stage, so they are looked for in the other order.
func (d Dir) holdsStaged(record *task.Record) bool {
	return record.Batch != 0 && (disk.Exists(d.root().abs(stageDir(record.Batch))) || !d.Published())
}

// listedAsStaged is for a directory with no sound record: it reports whether a batch may have
// been writing that. What cannot be read is no evidence.
func (d Dir) listedAsStaged() bool {
	all, _ := stages(d.root())
	return slices.ContainsFunc(all, func(s *stage) bool {
		keys, _ := s.keys()
		return slices.Contains(keys, d.key)
	})
}

// vacate removes a directory that never became a task, so that a new one can have its id. A power
// cut has left it, or a batch has staged it.
func (d Dir) vacate() error {
	if !disk.Exists(d.path) {
		return nil
	}
	if _, _, err := d.load(); !errors.Is(err, ErrNoTask) {
		return err
	}
	if record, _, err := d.read(); err == nil {
		robbed := stage{root: d.root(), name: record.Batch}
		if err := disk.WriteFile(robbed.file(robbedMark), nil, false); err != nil {
			return err
		}
	}
	return disk.Remove(d.path)
}
