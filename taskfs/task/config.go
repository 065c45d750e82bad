package task

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"tasks/taskfs/fault"
	"tasks/taskfs/textutil"
	"tasks/taskfs/units"
)

// Config is the settings of a root, with defaults for those never set.
type Config struct {
	MaxDepth           int            `json:"max_depth"`
	OwnerLimit         int            `json:"owner_limit"`
	MaxWaitingMessages int            `json:"max_waiting_messages"`
	MaxQueued          int            `json:"max_queued"`
	MaxOutput          units.Size     `json:"max_output"`
	Grace              units.Duration `json:"grace"`
	AgentTimeout       units.Duration `json:"agent_timeout"`
	Shell              string         `json:"shell,omitempty"` // for every shell line; if empty, each is judged
	Scope              bool           `json:"scope,omitempty"` // each task runs in a systemd scope
	Retention
	Agents map[string]Profile `json:"agents"`
}

// Settings is config.json as written: only the keys that were set.
type Settings map[string]json.RawMessage

// ConfigKeys lists the keys of Settings.
func ConfigKeys() []string {
	return []string{
		"max_depth", "owner_limit", "max_waiting_messages", "max_queued", "max_output", "grace", "agent_timeout",
		"shell", "scope", "keep_for", "keep_bytes", "agents",
	}
}

// ErrUnknownKey marks a key that is not one of ConfigKeys.
var ErrUnknownKey = errors.New("unknown key")

// ConfigKey returns the usual spelling of a key, or says that there is none such.
func ConfigKey(typed string) (string, error) {
	key := strings.ReplaceAll(strings.ToLower(strings.TrimSpace(typed)), "-", "_")
	if !slices.Contains(ConfigKeys(), key) {
		return "", fault.Invalidf("%w %s", ErrUnknownKey, textutil.Quote(typed)).Hintf("the keys are %s", strings.Join(ConfigKeys(), ", "))
	}
	return key, nil
}

// ParseSettings reads config.json as people save it.
func ParseSettings(data []byte) (Settings, error) {
	var clean strings.Builder
	for _, line := range textutil.Lines(data) {
		clean.WriteString(line + "\n")
	}
	settings := Settings{}
	if strings.TrimSpace(clean.String()) == "" {
		return settings, nil
	}
	members, line, err := textutil.Members(clean.String())
	if err != nil {
		return nil, fmt.Errorf("line %d: %w", line, err)
	}
	for _, member := range members {
		key, err := ConfigKey(member.Key)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", member.Line, err)
		} else if settings[key] != nil {
			return nil, fault.Invalidf("line %d: %s is set twice", member.Line, key)
		}
		settings[key] = member.Value
	}
	return settings, nil
}

// Config applies the settings to the defaults.
func (s Settings) Config() (Config, error) {
	config := Config{
		MaxDepth: 8, MaxWaitingMessages: 16, MaxQueued: 100_000, MaxOutput: 256 << 20,
		Grace: units.Duration(10 * time.Second), AgentTimeout: units.Duration(30 * time.Minute), Agents: map[string]Profile{},
	}
	for _, key := range ConfigKeys() {
		if value, set := s[key]; set && string(value) != "null" {
			if err := config.set(key, value); err != nil {
				return config, fault.Invalidf("%s: %w", key, err)
			}
		}
	}
	return config, nil
}

func (c *Config) set(key string, value json.RawMessage) (err error) {
	text := strings.Trim(string(textutil.PlainNumber(value)), `"`)
	switch key {
	case "max_depth":
		c.MaxDepth, err = units.ParseInt(text, 1, 1000)
	case "owner_limit":
		if !isOff(text) {
			c.OwnerLimit, err = units.ParseInt(text, 0, math.MaxInt)
		}
	case "max_waiting_messages":
		c.MaxWaitingMessages, err = units.ParseInt(text, 1, 10_000)
	case "max_queued":
		c.MaxQueued, err = units.ParseInt(text, 0, math.MaxInt)
	case "max_output":
		c.MaxOutput, err = units.ParseSize(text)
	case "grace":
		c.Grace, err = units.ParseDuration(text)
	case "agent_timeout":
		c.AgentTimeout, err = units.ParseDuration(text)
	case "shell":
		err = c.setShell(value)
	case "scope":
		c.Scope, err = units.ParseBool(strings.TrimSpace(text))
	case "keep_for":
		if !isOff(text) {
			c.KeepFor, err = units.ParseDuration(text)
		}
	case "keep_bytes":
		if !isOff(text) {
			c.KeepBytes, err = units.ParseSize(text)
		}
	case "agents":
		err = c.setAgents(value)
	}
	return err
}

func isOff(text string) bool { return strings.EqualFold(strings.TrimSpace(text), "off") }

func (c *Config) setShell(value json.RawMessage) error {
	if json.Unmarshal(value, &c.Shell) != nil {
		return fault.Invalidf("it must be the name or the path of a shell")
	}
	c.Shell = strings.TrimSpace(c.Shell)
	if !strings.HasPrefix(c.Shell, "/") && strings.ContainsAny(c.Shell, "/ ") {
		return fault.Invalidf("%s is neither a program's name nor an absolute path", textutil.Quote(c.Shell))
	}
	return nil
}

func (c *Config) setAgents(value json.RawMessage) error {
	decoder := json.NewDecoder(bytes.NewReader(value))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&c.Agents); err != nil {
		return fault.Invalidf("%s", strings.TrimPrefix(err.Error(), "json: "))
	}
	for name, profile := range c.Agents {
		if err := profile.checkProtocol(); err != nil {
			return fault.Invalidf("the profile %s: %w", textutil.Quote(name), err)
		}
		if len(profile.Start) == 0 {
			return fault.Invalidf("the profile %s has no start command", textutil.Quote(name))
		}
		if err := profile.Check(); err != nil {
			return fmt.Errorf("the profile %s: %w", textutil.Quote(name), err)
		}
	}
	return nil
}
