// Package cli puts the verbs into a urfave/cli command tree, which parses their flags and
// dispatches. It sorts a line's words for the library first, suggests names for typos, and
// derives help and completions from the same tree. It knows no particular verb.
package cli

import (
	"context"
	"io"
	"slices"
	"strings"

	urfave "github.com/urfave/cli/v2"

	"tasks/exec/request/option"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// Verb defines one command.
type Verb struct {
	Name    string
	Aliases []string
	Group   string // its heading in the help
	Args    string // its arguments, as the usage line shows them
	Summary string
	Details string
	Example string

	MinArgs, MaxArgs int
	TakesTail        bool // all from its first argument on is another program's
	KeepsDashes      bool // a -- that follows an argument is an argument too
	Flags            option.Set
	Everyday         []string // of more flags than fit a screen, those that most callers need
	Subverbs         []*Verb  // the first is the default
	Run              Action

	// Suggestions maps words that other tools use for a subverb to what must be typed here.
	Suggestions map[string]string
	// TaskStatuses narrows the tasks that complete a TASK argument. Empty means all.
	TaskStatuses []task.Status
	// CompleteArg, if set, completes its arguments in place of the placeholders of Args.
	CompleteArg func(given []string) Offer
}

// Action runs a verb, once its flags are set and its arguments counted.
type Action func(ctx context.Context, args []string) error

// Many is Verb.MaxArgs for no limit.
const Many = -1

// The global switches that this package reads for itself.
const (
	HelpFlag = "help"
	JSONFlag = "json"
)

// Program is the command tree.
type Program struct {
	root   *urfave.Command
	global option.Set
	verbs  map[*urfave.Command]*Verb // for what the library has no field
}

// New builds the tree. Every command takes the global flags.
func New(root *Verb, global option.Set) *Program {
	p := &Program{global: global, verbs: map[*urfave.Command]*Verb{}}
	p.root = p.newCommand(root)
	return p
}

func (p *Program) newCommand(v *Verb) *urfave.Command {
	command := &urfave.Command{
		Name: v.Name, Aliases: v.Aliases, Category: v.Group, ArgsUsage: v.Args,
		Usage: v.Summary, Description: v.Details, UsageText: v.Example,
		HideHelp: true, HideHelpCommand: true, OnUsageError: usageError, Action: v.action,
	}
	for _, o := range slices.Concat(v.Flags, p.global) {
		command.Flags = append(command.Flags, newOptionFlag(o))
	}
	for _, sub := range v.Subverbs {
		command.Subcommands = append(command.Subcommands, p.newCommand(sub))
	}
	p.verbs[command] = v
	return command
}

// Run has the library parse a sorted line and call its verb. The program is of no further use.
func (p *Program) Run(ctx context.Context, line *Line) error {
	urfave.HelpFlag = nil // help is ours, and the library would run a regexp to look for its own
	command := line.path.last()
	command.Flags = slices.DeleteFunc(command.Flags, line.lacks) // it compares each flag with every other
	app := &urfave.App{
		Name: p.root.Name, Commands: p.root.Subcommands,
		HideHelp: true, HideVersion: true, Writer: io.Discard, ErrWriter: io.Discard,
		ExitErrHandler: func(*urfave.Context, error) {}, // or it would exit by itself
	}
	return app.RunContext(ctx, line.sorted())
}

func (v *Verb) action(c *urfave.Context) error {
	args := c.Args().Slice()
	fullName := c.Command.HelpName // the library puts its parents' names first
	if len(args) < v.MinArgs {
		_, name, _ := strings.Cut(fullName, " ")
		return fault.Invalidf("%s needs more arguments", name).Hintf("usage: %s %s", fullName, v.Args)
	}
	if v.MaxArgs != Many && len(args) > v.MaxArgs {
		return fault.Invalidf("unexpected argument %s", textutil.Quote(args[v.MaxArgs])).Hintf("usage: %s %s", fullName, v.Args)
	}
	if err := v.Flags.CheckExclusions(); err != nil {
		return err
	}
	return v.Run(c.Context, args)
}

// path is a command and those above it, from the root down.
type path []*urfave.Command

func (p path) last() *urfave.Command { return p[len(p)-1] }

func (p path) names() []string {
	names := make([]string, len(p))
	for i, command := range p {
		names[i] = command.Name
	}
	return names
}

func (p path) String() string { return strings.Join(p.names(), " ") }
