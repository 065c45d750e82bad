package cli

import (
	"flag"
	"strings"

	urfave "github.com/urfave/cli/v2"

	"tasks/exec/request/option"
	"tasks/taskfs/fault"
)

// optionFlag makes an option a flag of the library, whose own types read 010 as 8, split on
// commas, and quote secrets in errors.
type optionFlag struct {
	option *option.Option
	names  [1]string // the library asks every flag for these, once for each flag
	err    error     // why its value was refused
}

func newOptionFlag(o *option.Option) *optionFlag {
	return &optionFlag{option: o, names: [1]string{o.Name}}
}

// Apply implements urfave.Flag.
func (f *optionFlag) Apply(set *flag.FlagSet) error {
	set.Func(f.option.Name, f.option.Usage, func(value string) error {
		f.err = f.option.Assign("--"+f.option.Name, value)
		return f.err
	})
	return nil
}

// Names implements urfave.Flag. A sorted line has no short names or aliases.
func (f *optionFlag) Names() []string { return f.names[:] }

// IsSet implements urfave.Flag.
func (f *optionFlag) IsSet() bool { return f.option.Given() }

// String implements urfave.Flag.
func (f *optionFlag) String() string { return flagTerm(f.option) }

// usageError prefers an option's own error, which package flag flattens and adds the value to.
func usageError(c *urfave.Context, err error, _ bool) error {
	for _, f := range c.Command.Flags {
		if own, ok := f.(*optionFlag); ok && own.err != nil {
			return own.err
		}
	}
	return fault.Invalidf("%w", err)
}

// optionsOf is a command's flags: its own, and then the global ones.
func optionsOf(command *urfave.Command) option.Set {
	var options option.Set
	for _, f := range command.Flags {
		if own, ok := f.(*optionFlag); ok {
			options = append(options, own.option)
		}
	}
	return options
}

// flagTerm is a flag as the help shows it.
func flagTerm(o *option.Option) string {
	term := strings.TrimSpace("--" + o.Name + " " + o.Arg)
	if o.Short != 0 {
		return "-" + string(o.Short) + ", " + term
	}
	return term
}

// flagUsage is what a flag does, and what its kind adds to that.
func flagUsage(o *option.Option) string {
	switch {
	case o.Repeats():
		return o.Usage + " (repeatable)"
	case o.Kind == option.KindFile:
		return o.Usage + " (- for stdin)"
	}
	return o.Usage
}
