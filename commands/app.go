// Package commands is the command line: a file a verb, which parses, calls the manager
// and prints. It holds no lifecycle rule and no state path.
//
// Invariants:
//   - Results go to stdout, and all else to stderr, except an error under --json.
//   - Errors become exit codes in one place (exit.go).
//   - Help, completions and the manual come from the same verb definitions.
package commands

import (
	"bufio"
	"context"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"

	"tasks/commands/render"
	"tasks/exec"
	"tasks/taskfs/fault"
)

// Streams is a process's standard files.
type Streams struct{ In, Out, Err *os.File }

// app is one invocation.
type app struct {
	Streams
	out   *bufio.Writer // Out
	umask int
	meter *render.Meter // on Err, while there is progress to show

	dir, owner string
	json       bool
	field      string
	help       bool
}

// Main runs one command line, and returns its exit code.
func Main(args []string, umask int, streams Streams) int {
	// A closed pipe is then an error to handle, and not a sudden death.
	signal.Ignore(syscall.SIGPIPE)
	a := &app{Streams: streams, out: bufio.NewWriter(streams.Out), umask: umask}
	return a.exit(a.run(args))
}

func (a *app) rootVerb() *verb {
	return &verb{
		args: "COMMAND [FLAGS]", subverbs: a.verbs(),
		summary: "Run commands and agents in the background, with no daemon",
		example: "id=$(tasks run -- make test)\ntasks wait \"$id\"\ntasks output \"$id\" --tail 20",
	}
}

// verbs lists the verbs in the order of the help.
func (a *app) verbs() []*verb {
	return []*verb{
		a.runVerb(), a.lsVerb(), a.statusVerb(), a.outputVerb(), a.waitVerb(), a.cancelVerb(),
		a.msgVerb(), a.signalVerb(), a.eventsVerb(), a.restartVerb(),
		a.queueVerb(), a.editVerb(), a.leaseVerb(),
		a.resumeVerb(), a.updatesVerb(), a.recvVerb(), a.emitVerb(), a.mcpVerb(),
		a.rmVerb(), a.pruneVerb(), a.configVerb(), a.doctorVerb(), a.completionVerb(), a.versionVerb(), a.helpVerb(),
	}
}

// globalFlags are those of every verb.
func (a *app) globalFlags() []*option {
	return []*option{
		{name: "dir", value: "DIR", usage: "the state root (default $TASKS_DIR, or ~/.local/state/tasks)", set: into(&a.dir, notBlank)},
		{name: "owner", value: "NAME", usage: "whose tasks to see (default $TASKS_OWNER, or default)", set: into(&a.owner, notBlank)},
		{name: "json", usage: "print JSON", set: into(&a.json, parseBool)},
		{name: "field", value: "PATH", usage: "print one field of the JSON, by its gjson path", set: into(&a.field, notBlank)},
		{name: "help", short: 'h', usage: "show help", set: into(&a.help, parseBool)},
	}
}

func (a *app) run(args []string) error {
	if len(args) > 0 && args[0] == completeWord {
		return a.complete(args[1:])
	}
	root := a.rootVerb()
	line, err := parseLine(root, a.globalFlags(), args)
	if a.json = line.json; err != nil {
		return err
	}
	if line.help || line.verb() == root {
		return a.printHelp(line.path)
	}
	program := &cli.App{
		Name: "tasks", HideHelp: true, HideVersion: true, Writer: io.Discard, ErrWriter: io.Discard,
		ExitErrHandler: func(*cli.Context, error) {}, // or it would exit by itself
		Commands:       []*cli.Command{line.command(a.globalFlags())},
	}
	return program.RunContext(context.Background(), line.canonical())
}

func (a *app) managerOptions() (exec.Options, error) {
	options := exec.Options{Dir: a.dir, Owner: a.owner, Umask: a.umask, Warn: a.warn}
	if options.Dir == "" {
		options.Dir = os.Getenv("TASKS_DIR")
	}
	if owner, set := os.LookupEnv("TASKS_OWNER"); set && options.Owner == "" {
		// A script whose variable came out empty must not reach the default owner's tasks.
		if options.Owner = owner; strings.TrimSpace(owner) == "" {
			return options, fault.Invalidf("TASKS_OWNER is set, but blank").Hintf("give it a value, or unset it")
		}
	}
	return options, nil
}

// managed makes the action of a verb that works on a reconciled root.
func (a *app) managed(run func(context.Context, *exec.Manager, []string) error) action {
	return func(ctx context.Context, args []string) error {
		options, err := a.managerOptions()
		if err != nil {
			return err
		}
		m, err := exec.Open(options)
		if err != nil {
			return err
		}
		return run(ctx, m, args)
	}
}

func (a *app) screen() render.Screen { return render.ScreenOf(a.Out) }
