package taskfs

import (
	"errors"
	"io/fs"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"tasks/taskfs/disk"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// ErrNoTask means that a key has no record.
var ErrNoTask = errors.New("no such task")

// Load reads a task's record.
func (r *Root) Load(key task.Key) (*task.Record, error) {
	dir := r.Dir(key)
	record, _, err := dir.load()
	if err == nil {
		dir.Runtime().applyStopMarker(record)
	}
	return record, err
}

// LoadListed is Load, made quicker, for a task that the index lists. Its batch, if any, can no
// longer be taken back.
func (r *Root) LoadListed(key task.Key) (*task.Record, error) {
	dir := r.Dir(key)
	record, _, err := dir.read()
	if err != nil {
		return nil, err
	}
	if record.Batch != 0 && disk.Exists(r.abs(stageDir(record.Batch))) {
		return nil, errStaged
	}
	dir.Runtime().applyStopMarker(record)
	return record, nil
}

func (d Dir) load() (*task.Record, stored, error) { return d.loadFor(nil) }

// loadFor finds no task where a batch has only staged one, unless that is the given batch.
func (d Dir) loadFor(own *Batch) (*task.Record, stored, error) {
	record, file, err := d.read()
	if err == nil && !own.owns(record) && d.holdsStaged(record) || errors.Is(err, ErrDamaged) && d.listedAsStaged() {
		return nil, stored{}, errStaged
	}
	return record, file, err
}

func (d Dir) read() (*task.Record, stored, error) {
	path := d.file(recordFile)
	data, err := disk.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, unix.ENOTDIR) {
		return nil, stored{}, ErrNoTask
	} else if err != nil {
		return nil, stored{}, err
	}
	record := &task.Record{}
	file, err := decodeStored(data, record)
	if err == nil {
		err = record.Check()
	}
	if err == nil && record.Key() != d.key {
		err = errors.New("it belongs to another task")
	}
	if err != nil {
		return nil, stored{}, damaged(path, err)
	}
	return record, file, nil
}

// ErrDamaged marks a file that was read, but makes no sense.
var ErrDamaged = errors.New("is unreadable")

func damaged(path string, cause error) error {
	return fault.Errorf(fault.Storage, "%s %w: %w", path, ErrDamaged, cause).Hintf("try: tasks doctor")
}

// readJSON leaves value as it is, and reports false, if the file is missing.
func readJSON[T any](path string, value *T) (found bool, err error) {
	data, err := disk.ReadFile(path)
	if err != nil {
		return false, disk.IgnoreMissing(err)
	}
	if _, err := textutil.ParseJSON(data, value); err != nil {
		return false, damaged(path, err)
	}
	return true, nil
}

// WithPrefix lists an owner's tasks whose ids start with prefix.
func (r *Root) WithPrefix(owner, prefix string) (keys []task.Key, err error) {
	names, err := disk.ReadNames(r.abs(shardDir(task.KeyOf(owner, prefix))))
	for _, name := range names {
		if strings.HasPrefix(name, prefix) {
			keys = append(keys, task.KeyOf(owner, name))
		}
	}
	slices.Sort(keys)
	return keys, err
}

// neverPublished reports whether a directory holds no more than an admission prepares. A
// power cut can keep those files, yet lose the journal entry that would have undone them.
func (d Dir) neverPublished() bool {
	prepared := []string{wakeFIFO, unlaunchedMark, relayFIFO, stdinFile, inboxDir}
	names, err := disk.ReadNames(d.path)
	return err == nil && !slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(prepared, name) })
}

// allKeys lists every task directory, without the index.
func (r *Root) allKeys() (keys []task.Key, err error) {
	paths := []string{tasksDir}
	for range 3 { // owner, shard, id
		var deeper []string
		for _, dir := range paths {
			names, err := disk.ReadNames(r.abs(dir))
			if err != nil && !errors.Is(err, unix.ENOTDIR) {
				return nil, err
			}
			for _, name := range names {
				deeper = append(deeper, dir+"/"+name)
			}
		}
		paths = deeper
	}
	for _, path := range paths {
		parts := strings.Split(path, "/")
		if key := task.Key(parts[1] + "/" + parts[3]); taskDir(key) == path {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys, nil
}
