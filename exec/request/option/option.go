// Package option describes named, typed settings, whatever they are read from: a flag, a key
// of a JSON object or an argument of a tool. It knows no particular option.
package option

import (
	"fmt"
	"slices"
	"strings"

	"tasks/taskfs/fault"
	"tasks/taskfs/task"
)

// Option is one setting, bound to the variable that it sets.
type Option struct {
	Name     string   // in lower case, with dashes
	Aliases  []string // other spellings of Name
	Short    rune
	Arg      string // what the help calls its value; empty for a switch
	Section  string // its heading in the help
	Usage    string
	Details  string   // more sentences, for a schema, whose reader has no manual
	Excludes []string // the options that cannot be given with it
	Value

	label string // what errors call it
	count int    // how many values it has been given
}

// The Args of options whose values are paths. A shell completes them, and in a project's file
// they are relative to its directory.
const (
	ArgFile = "FILE"
	ArgDir  = "DIR"
)

// Names is the option's name and its aliases.
func (o *Option) Names() []string { return append([]string{o.Name}, o.Aliases...) }

// Given reports whether the option has been given a value.
func (o *Option) Given() bool { return o.count > 0 }

// Assign takes one value, as it would be typed. Errors call the option by the label.
func (o *Option) Assign(label, text string) error {
	return o.assign(label, func() error { return o.set(text) })
}

func (o *Option) assign(label string, store func() error) error {
	o.label = label
	o.count++
	if o.count > task.MaxRepeats {
		return errTooMany(label, task.MaxRepeats)
	}
	if err := store(); err != nil {
		return fmt.Errorf("%s: %w", label, err)
	}
	return nil
}

func errTooMany(label string, limit int) error {
	return fault.Invalidf("%s takes at most %d values", label, limit)
}

// Set is a list of options, in the order of the help.
type Set []*Option

// Section puts options under a heading of the help.
func Section(heading string, options Set) Set {
	for _, o := range options {
		o.Section = heading
	}
	return options
}

// Find returns the option that has this name, alias or letter, or nil.
func (s Set) Find(name string) *Option {
	for _, o := range s {
		if o.Name == name || slices.Contains(o.Aliases, name) || o.Short != 0 && string(o.Short) == name {
			return o
		}
	}
	return nil
}

// Names lists the options' names, without their aliases.
func (s Set) Names() []string {
	names := make([]string, len(s))
	for i, o := range s {
		names[i] = o.Name
	}
	return names
}

// CheckExclusions refuses options that rule each other out.
func (s Set) CheckExclusions() error {
	for _, o := range s {
		for _, name := range o.Excludes {
			other := s.Find(name)
			if o.Given() && other.Given() {
				return fault.Invalidf("%s and %s cannot be used together", o.label, other.label)
			}
		}
	}
	return nil
}

// NameOfKey spells the key of an object as an option's name: Idle_Timeout is idle-timeout.
func NameOfKey(key string) string {
	return strings.ReplaceAll(strings.ToLower(strings.TrimSpace(key)), "_", "-")
}
