package taskfs

import (
	"encoding/json"
	"errors"
	"fmt"

	"golang.org/x/sys/unix"

	"tasks/taskfs/disk"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/units"
)

// Settings reads a root's config.json and queues.json.
type Settings struct{ root *Root }

// Settings returns those of the root.
func (r *Root) Settings() Settings { return Settings{r} }

// Written reads the keys that config.json sets.
func (s Settings) Written() (task.Settings, error) {
	path := s.root.abs(configFile)
	data, err := disk.ReadFileUpTo(path, task.MaxConfigBytes)
	if errors.Is(err, unix.EFBIG) {
		return nil, fault.Invalidf("%s is longer than %s", path, units.Size(task.MaxConfigBytes))
	}
	if err != nil {
		return task.Settings{}, disk.IgnoreMissing(err)
	}
	settings, err := task.ParseSettings(data)
	return settings, inFile(path, err)
}

// Config is config.json applied to the defaults.
func (s Settings) Config() (task.Config, error) {
	settings, err := s.Written()
	if err != nil {
		return task.Config{}, err
	}
	config, err := settings.Config()
	return config, inFile(s.root.abs(configFile), err)
}

func inFile(path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", path, err)
}

// hasOwnConfig tells a config.json prepared for a new root from another program's.
func hasOwnConfig(r *Root) bool {
	_, err := r.Settings().Written()
	return !errors.Is(err, task.ErrUnknownKey)
}

// SetSettings replaces config.json at once. People edit that file, so it stays out
// of the journal, whose replay would undo their edits.
func (tx *Tx) SetSettings(settings task.Settings) error {
	data, err := json.MarshalIndent(settings, "", "  ")
	if err != nil {
		return err
	}
	if len(data) >= task.MaxConfigBytes {
		return fault.Invalidf("the configuration would be longer than %s", units.Size(task.MaxConfigBytes))
	}
	tx.changes.Schedule = true
	return disk.ReplaceDurably(tx.root.abs(configFile), append(data, '\n'))
}

// ConfigStamp changes whenever config.json does.
func (s Settings) ConfigStamp() int64 {
	var stat unix.Stat_t
	if unix.Stat(s.root.abs(configFile), &stat) != nil {
		return 0
	}
	return stat.Ctim.Nano()>>1 + stat.Size + int64(stat.Ino>>1)
}
