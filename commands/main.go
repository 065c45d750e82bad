// Package commands is the command line: a file a verb, which parses, calls the manager
// and prints. It holds no lifecycle rule and no state path.
//
// Invariants:
//   - Results go to stdout, and all else to stderr, except an error under --json.
//   - A verb has its own options and an env, and knows no other verb.
//   - Errors become exit codes in one place (exit.go).
//   - Help, completions and the manual come from the one command tree (package cli).
package commands

import (
	"context"
	"os/signal"
	"syscall"

	"tasks/commands/cli"
	"tasks/exec/request/option"
)

// Main runs one command line, and returns its exit code.
func Main(args []string, umask int, streams Streams) int {
	// A closed pipe is then an error to handle, and not a sudden death.
	signal.Ignore(syscall.SIGPIPE)
	e := newEnv(streams, umask)
	err := dispatch(e, args)
	return e.exit(err)
}

func dispatch(e *env, args []string) error {
	program := newProgram(e)
	if len(args) > 0 && args[0] == completeWord {
		complete(e, program, args[1:])
		return nil
	}
	line, err := program.Sort(args)
	e.json = line.JSON
	if err != nil {
		return err
	}
	if line.Help {
		program.Help(line, e.screen()).Write(e.out, e.screen())
		return nil
	}
	return program.Run(context.Background(), line)
}

// Definition returns the command tree, to be read and not run.
func Definition() *cli.Program { return newProgram(newEnv(Streams{}, 0)) }

// The headings of the help.
const (
	groupEveryday = "Everyday"
	groupSteering = "Steering"
	groupProjects = "Projects"
	groupQueues   = "Queues"
	groupAgents   = "Agents and workers"
	groupUpkeep   = "Upkeep"
)

func newProgram(e *env) *cli.Program {
	root := &cli.Verb{
		Name: "tasks", Args: "COMMAND [FLAGS]",
		Summary: "Run commands and agents in the background, with no daemon",
		Example: "id=$(tasks run -- make test)\ntasks wait \"$id\"\ntasks output \"$id\" --tail 20",
		Suggestions: map[string]string{
			"ps": "ls", "jobs": "ls", "stop": "cancel", "kill": "cancel", "add": "run", "submit": "run", "show": "status",
			"follow": "output -f", "tail": "output --tail 10", "clean": "prune", "remove": "rm", "send": "msg",
			"rerun": "restart", "retry": "restart", "stash": "edit --hold", "enqueue": "start", "group": "queue",
		},
		Subverbs: []*cli.Verb{ // in the order of the help
			runVerb(e), eachVerb(e), lsVerb(e), statusVerb(e), outputVerb(e), waitVerb(e), cancelVerb(e),
			topVerb(e), attachVerb(e), msgVerb(e), signalVerb(e), eventsVerb(e), restartVerb(e),
			upVerb(e), downVerb(e),
			queueVerb(e), editVerb(e), startVerb(e), leaseVerb(e),
			resumeVerb(e), approveVerb(e), denyVerb(e), updatesVerb(e), recvVerb(e), emitVerb(e), mcpVerb(e), setupVerb(e),
			rmVerb(e), pruneVerb(e), configVerb(e), doctorVerb(e), completionVerb(e), versionVerb(e), helpVerb(e),
		},
	}
	return cli.New(root, globalFlags(e))
}

// globalFlags are those of every verb.
func globalFlags(e *env) option.Set {
	return option.Set{
		{Name: "dir", Arg: "DIR", Usage: "the state root (default $TASKS_DIR, or ~/.local/state/tasks)", Value: option.Word(&e.dir)},
		{Name: "owner", Arg: "NAME", Usage: "whose tasks to see (default $TASKS_OWNER, or default)", Value: option.Word(&e.owner)},
		{Name: cli.JSONFlag, Usage: "print JSON", Value: option.Switch(&e.json)},
		{Name: "field", Arg: "PATH", Usage: "print one field of the JSON, by its gjson path", Value: option.Word(&e.field)},
		{Name: cli.HelpFlag, Short: 'h', Usage: "show help", Value: option.Switch(new(bool))},
	}
}
