// Tasks runs commands and AI agents in the background, with no daemon.
package main

import (
	"os"
	"syscall"
	"time"

	"tasks/commands"
	"tasks/exec/engine"
	"tasks/exec/launcher"
	"tasks/exec/supervisor"
	"tasks/taskfs/task"
	"tasks/taskfs/units"
)

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) int {
	// State is private whatever the caller's umask; commands get that umask back.
	umask := syscall.Umask(0o077)
	engine.CanStartHelpers = true
	time.Local = units.LocalZone()
	var err error
	switch {
	case len(args) == 3 && args[0] == engine.RoleSupervisor:
		err = supervisor.Main(args[1], task.Key(args[2]))
	case len(args) == 3 && args[0] == engine.RoleLauncher:
		err = launcher.Main(args[1], task.ContextID(args[2]))
	case len(args) == 4 && args[0] == engine.RoleStandIn:
		err = launcher.StandIn(args[1], task.ContextID(args[2]), args[3])
	default:
		return commands.Main(args, umask, commands.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr})
	}
	if err != nil { // the next reconciliation deals with what is left
		engine.LogFailure(args[0], args[2], err)
		return 1
	}
	return 0
}
