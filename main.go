// Tasks runs commands and AI agents in the background, with no daemon.
package main

import (
	"os"
	"syscall"

	"tasks/commands"
	"tasks/exec"
	"tasks/exec/engine"
	"tasks/exec/supervisor"
	"tasks/taskfs/task"
)

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) int {
	// State is private whatever the caller's umask; commands get that umask back.
	umask := syscall.Umask(0o077)
	var err error
	switch {
	case len(args) == 3 && args[0] == engine.RoleSupervisor:
		err = supervisor.Main(args[1], task.Key(args[2]))
	case len(args) == 2 && args[0] == engine.RoleLauncher:
		err = engine.RunLauncher(args[1])
	case len(args) == 2 && args[0] == engine.RoleHooks:
		err = exec.RunHooks(args[1])
	default:
		return commands.Main(args, umask, commands.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr})
	}
	if err != nil { // nobody is listening: the next reconciliation deals with what is left
		return 1
	}
	return 0
}
