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
	err := runLine(e, args)
	return e.exit(err)
}

func runLine(e *env, args []string) error {
	program := newProgram(e, verbsFor(args))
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
func Definition() *cli.Program { return newProgram(newEnv(Streams{}, 0), allVerbs()) }

// The headings of the help.
const (
	groupEveryday = "Everyday"
	groupSteering = "Steering"
	groupProjects = "Projects"
	groupQueues   = "Queues"
	groupAgents   = "Agents and workers"
	groupUpkeep   = "Upkeep"
)

type verbDefinition struct {
	name   string
	define func(*env) *cli.Verb
}

// allVerbs lists them in the order of the help.
func allVerbs() []verbDefinition {
	return []verbDefinition{
		{"run", runVerb}, {"each", eachVerb}, {"ls", lsVerb}, {"status", statusVerb}, {"output", outputVerb}, {"wait", waitVerb}, {"cancel", cancelVerb},
		{"top", topVerb}, {"attach", attachVerb}, {"msg", msgVerb}, {"signal", signalVerb}, {"events", eventsVerb}, {"restart", restartVerb},
		{"up", upVerb}, {"down", downVerb},
		{"queue", queueVerb}, {"edit", editVerb}, {"start", startVerb}, {"lease", leaseVerb},
		{"resume", resumeVerb}, {"approve", approveVerb}, {"deny", denyVerb}, {"updates", updatesVerb}, {"recv", recvVerb}, {"emit", emitVerb}, {"mcp", mcpVerb}, {"setup", setupVerb},
		{"rm", rmVerb}, {"prune", pruneVerb}, {"config", configVerb}, {"doctor", doctorVerb}, {"completion", completionVerb}, {"version", versionVerb}, {"help", helpVerb},
	}
}

// verbsFor lists the verbs that a line may need. Defining all takes half a millisecond.
func verbsFor(args []string) []verbDefinition {
	all := allVerbs()
	for _, v := range all {
		if len(args) > 0 && args[0] == v.name {
			return []verbDefinition{v}
		}
	}
	return all
}

func newProgram(e *env, verbs []verbDefinition) *cli.Program {
	root := &cli.Verb{
		Name: "tasks", Args: "COMMAND [FLAGS]",
		Summary: "Run commands and agents in the background, with no daemon",
		Example: "id=$(tasks run -- make test)\ntasks wait \"$id\"\ntasks output \"$id\" --tail 20",
		Suggestions: map[string]string{
			"ps": "ls", "jobs": "ls", "stop": "cancel", "kill": "cancel", "add": "run", "submit": "run", "show": "status",
			"follow": "output -f", "tail": "output --tail 10", "clean": "prune", "remove": "rm", "send": "msg",
			"rerun": "restart", "retry": "restart", "stash": "edit --hold", "enqueue": "start", "group": "queue",
		},
	}
	for _, v := range verbs {
		root.Subverbs = append(root.Subverbs, v.define(e))
	}
	return cli.New(root, globalFlags(e))
}

// globalFlags are those of every verb.
func globalFlags(e *env) option.Set {
	return option.Set{
		{Name: "dir", Arg: option.ArgDir, Usage: "the state root (default $TASKS_DIR, or ~/.local/state/tasks)", Value: option.Word(&e.dir)},
		{Name: "owner", Arg: "NAME", Usage: "whose tasks to see (default $TASKS_OWNER, or default)", Value: option.Word(&e.owner)},
		{Name: cli.JSONFlag, Usage: "print JSON", Value: option.Switch(&e.json)},
		{Name: "field", Arg: "PATH", Usage: "print one field of the JSON, by its gjson path", Value: option.Word(&e.field)},
		{Name: cli.HelpFlag, Short: 'h', Usage: "show help", Value: option.Switch(new(bool))},
	}
}
