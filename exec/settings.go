package exec

import (
	"encoding/json"
	"os"
	"strings"

	"tasks/exec/agent"
	"tasks/exec/engine"
	"tasks/exec/shell"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// SettingService reads and writes config.json.
type SettingService struct{ *session }

// Get returns the root's settings, with the defaults of those never set.
func (s SettingService) Get() (task.Config, error) { return s.root.Settings().Config() }

// Set sets a key to a value as typed. An empty value restores the default.
func (s SettingService) Set(typedKey, value string) error {
	key, err := task.ConfigKey(typedKey)
	if err != nil {
		return err
	}
	raw := json.RawMessage(strings.TrimSpace(value))
	if !json.Valid(raw) {
		raw, _ = json.Marshal(value) // a string cannot fail
	}
	if value != "" {
		if err := checkSetting(key, raw); err != nil {
			return err
		}
	}
	if err := s.root.Create(); err != nil {
		return err
	}
	err = s.engine.Transact(func(tx *engine.Tx) error {
		settings, err := s.root.Settings().Written()
		if err != nil {
			return err
		}
		settings[key] = raw
		if value == "" {
			delete(settings, key)
		}
		return tx.SetSettings(settings)
	})
	if err == nil {
		s.engine.Retention.StartIfDue()
	}
	return err
}

func checkSetting(key string, value json.RawMessage) error {
	config, err := task.Settings{key: value}.Config()
	if err != nil {
		return err
	}
	if config.Shell != "" && shell.Find(config.Shell, os.Environ()) == "" {
		return fault.Invalidf("shell: there is no program %s", textutil.Quote(config.Shell))
	}
	return nil
}

// AgentNames lists what --agent accepts.
func (s SettingService) AgentNames() []string {
	config, _ := s.Get() // a broken one still leaves those that are built in
	return agent.Names(config)
}
