package taskfs

import (
	"bytes"
	"encoding/json"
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
	record, _, err := r.load(key)
	if err == nil {
		r.Dir(key).Runtime().applyStopMarker(record)
	}
	return record, err
}

// stored is a record's file as it was read.
type stored struct {
	data []byte
	// known is the part of data that this build understands, if that is not all of it.
	known []byte
}

func (r *Root) load(key task.Key) (*task.Record, stored, error) {
	path := r.abs(taskFile(key, recordFile))
	data, err := disk.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, unix.ENOTDIR) {
		return nil, stored{}, ErrNoTask
	} else if err != nil {
		return nil, stored{}, err
	}
	record, as, err := decodeRecord(data)
	if err == nil {
		err = record.Check()
	}
	if err == nil && record.Key() != key {
		err = errors.New("it belongs to another task")
	}
	if err != nil {
		return nil, stored{}, damaged(path, err)
	}
	return record, as, nil
}

// ErrDamaged marks a file that was read, but makes no sense.
var ErrDamaged = errors.New("is unreadable")

func damaged(path string, cause error) error {
	return fault.Errorf(fault.Storage, "%s %w: %w", path, ErrDamaged, cause).Hintf("try: tasks doctor")
}

func decodeRecord(data []byte) (*task.Record, stored, error) {
	record, as := &task.Record{}, stored{data: data}
	strict := json.NewDecoder(bytes.NewReader(data))
	strict.DisallowUnknownFields()
	if strict.Decode(record) == nil && !strict.More() {
		return record, as, nil
	}
	if err := json.Unmarshal(data, record); err != nil {
		return nil, as, err
	}
	known, err := textutil.JSONLine(record)
	as.known = known
	return record, as, err
}

// encode keeps the fields that a later build wrote: an old supervisor outlives an upgrade.
func (s stored) encode(record *task.Record) ([]byte, error) {
	data, err := textutil.JSONLine(record)
	if err != nil || s.known == nil {
		return data, err
	}
	return carryUnknown(s.data, s.known, data)
}

// carryUnknown adds to updated the fields of original that known lacks, at any depth.
func carryUnknown(original, known, updated json.RawMessage) (json.RawMessage, error) {
	var originalFields, knownFields, fields map[string]json.RawMessage
	isObject := func(data json.RawMessage, into *map[string]json.RawMessage) bool {
		return json.Unmarshal(data, into) == nil && *into != nil
	}
	if !isObject(original, &originalFields) || !isObject(known, &knownFields) || !isObject(updated, &fields) {
		return updated, nil
	}
	for name, value := range originalFields {
		_, isKnown := knownFields[name]
		_, isKept := fields[name]
		var err error
		if isKnown && isKept {
			fields[name], err = carryUnknown(value, knownFields[name], fields[name])
		} else if !isKnown && !isKept {
			fields[name] = value
		}
		if err != nil {
			return nil, err
		}
	}
	return textutil.JSONLine(fields)
}

// readJSON leaves value as it is, and reports false, if the file is missing.
func readJSON[T any](path string, value *T) (found bool, err error) {
	data, err := disk.ReadFile(path)
	if err != nil {
		return false, disk.IgnoreMissing(err)
	}
	if err := json.Unmarshal(data, value); err != nil {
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

// holdsTornTask reports whether a power cut left a directory that never became a task.
func (r *Root) holdsTornTask(key task.Key) bool {
	return disk.Exists(r.Dir(key).Path()) && !r.Dir(key).Published()
}

// neverPublished reports whether a directory holds no more than an admission prepares. A
// power cut can keep that, and drop the journal's entry that would have had it undone.
func (r *Root) neverPublished(key task.Key) bool {
	prepared := []string{wakeFIFO, unlaunchedMark, relayFIFO, stdinFile, inboxDir}
	names, err := disk.ReadNames(r.Dir(key).Path())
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
