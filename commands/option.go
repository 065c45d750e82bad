package commands

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"

	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
	"tasks/taskfs/units"
)

// option is a flag, and the key of the same name in a batch line. It is its own cli.Flag
// because the library's types read 010 as 8, split on commas, and quote secrets in errors.
type option struct {
	name  string
	short rune
	value string // what the help calls its value; empty for a switch
	usage string
	set   func(string) error
	// heading, if set, starts a new section of the help.
	heading string

	given  bool
	values int
	err    error
}

// assign takes one value from a command line or a batch.
func (o *option) assign(value string) error {
	if o.given, o.values = true, o.values+1; o.values > task.MaxRepeats {
		return fault.Invalidf("--%s takes at most %d values", o.name, task.MaxRepeats)
	}
	if err := o.set(value); err != nil {
		return fmt.Errorf("--%s: %w", o.name, err)
	}
	return nil
}

// Apply implements cli.Flag. It keeps an error whole, where package flag would flatten it.
func (o *option) Apply(set *flag.FlagSet) error {
	set.Func(o.name, o.usage, func(value string) error {
		o.err = o.assign(value)
		return o.err
	})
	return nil
}

// Names implements cli.Flag. Short names are gone by the time the library parses.
func (o *option) Names() []string { return []string{o.name} }

// IsSet implements cli.Flag.
func (o *option) IsSet() bool { return o.given }

// String is the flag as the help shows it.
func (o *option) String() string {
	text := strings.TrimSpace("--" + o.name + " " + o.value)
	if o.short != 0 {
		return "-" + string(o.short) + ", " + text
	}
	return text
}

// under puts a flag, and those after it, under a heading of the help.
func under(heading string, o *option) *option {
	o.heading = heading
	return o
}

func findOption(options []*option, name string) *option {
	i := slices.IndexFunc(options, func(o *option) bool { return o.name == name || o.short != 0 && string(o.short) == name })
	if i < 0 {
		return nil
	}
	return options[i]
}

// into sets a variable to each parsed value.
func into[T any](variable *T, parse func(string) (T, error)) func(string) error {
	return func(text string) (err error) {
		*variable, err = parse(text)
		return err
	}
}

// onto adds each parsed value to a list, which may share its array with a copy.
func onto[T any](list *[]T, parse func(string) (T, error)) func(string) error {
	return func(text string) error {
		value, err := parse(text)
		*list = append(slices.Clip(*list), value)
		return err
	}
}

func asIs[S ~string](text string) (S, error) { return S(text), nil }

func notBlank[S ~string](text string) (S, error) {
	if strings.TrimSpace(text) == "" {
		return "", fault.Invalidf("the value is blank")
	}
	return S(text), nil
}

func parseBool(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0":
		return false, nil
	}
	return false, fault.Invalidf("%s is neither true nor false", textutil.Quote(text))
}

func between(least, most int) func(string) (int, error) {
	return func(text string) (int, error) { return units.ParseInt(text, least, most) }
}

func parsePriority(text string) (int, error) {
	return units.ParseInt(text, -task.MaxPriority, task.MaxPriority)
}

// labels sets KEY=VALUE in a map, which may be shared with a copy.
func labels(meta *map[string]string) func(string) error {
	return func(text string) error {
		key, value, found := strings.Cut(text, "=")
		if !found || key == "" {
			return fault.Invalidf("%s is not KEY=VALUE", textutil.Quote(text))
		}
		fresh := map[string]string{}
		maps.Copy(fresh, *meta)
		fresh[key], *meta = value, fresh
		return nil
	}
}

// statuses adds a comma-separated list of the allowed statuses.
func statuses(list *[]task.Status, allowed ...task.Status) func(string) error {
	return func(text string) error {
		for word := range strings.SplitSeq(strings.ToLower(text), ",") {
			status := task.Status(strings.Replace(strings.TrimSpace(word), "canceled", "cancelled", 1))
			if !slices.Contains(allowed, status) {
				return fault.Invalidf("%s is not one of %s", textutil.Quote(word), strings.Join(textutil.Strings[string](allowed), ", "))
			}
			*list = append(*list, status)
		}
		return nil
	}
}

// timeoutFlag bounds a wait. The variable must start as units.Unset.
func timeoutFlag(timeout *units.Duration) *option {
	return &option{name: "timeout", value: "DURATION", usage: "give up waiting after this long, with exit code 75", set: into(timeout, units.ParseDuration)}
}

// atMostOne refuses flags that rule each other out.
func atMostOne(options []*option, names ...string) error {
	given := slices.DeleteFunc(names, func(name string) bool { return !findOption(options, name).given })
	if len(given) > 1 {
		return fault.Invalidf("--%s and --%s cannot be used together", given[0], given[1])
	}
	return nil
}

// repeatable reports whether giving the flag again adds to it, as its usage says.
func (o *option) repeatable() bool { return strings.Contains(o.usage, "repeatable") }
