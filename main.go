// Tasks runs commands and AI agents in the background, with no daemon.
package main

import (
	"os"
	"syscall"
	"time"

	"tasks/commands"
	"tasks/exec/engine"
	"tasks/exec/launcher"
	"tasks/exec/proc"
	"tasks/exec/retention"
	"tasks/exec/supervisor"
	"tasks/taskfs/task"
	"tasks/taskfs/units"
)

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) int {
	if len(args) == 2 && args[0] == proc.RoleGate { // first, since it must pass on all that it inherited
		_ = proc.GateMain(args[1]) // its parent has no more use for it, and its stderr is not its own
		return 1
	}
	// State is private whatever the caller's umask; commands get that umask back.
	umask := syscall.Umask(0o077)
	engine.CanStartHelpers = true
	time.Local = units.LocalZone()
	var err error
	switch {
	case len(args) == 3 && args[0] == engine.RoleSupervisor:
		err = supervisor.Main(args[1], task.Key(args[2]))
	case len(args) == 4 && args[0] == engine.RoleSupervisor && args[2] == engine.StandbyFlag:
		err = supervisor.StandBy(args[1], args[3])
	case len(args) == 3 && args[0] == engine.RoleLauncher:
		err = launcher.Main(args[1], task.ContextID(args[2]))
	case len(args) == 4 && args[0] == engine.RoleStandIn:
		err = launcher.StandIn(args[1], task.ContextID(args[2]), args[3])
	case len(args) == 3 && args[0] == engine.RoleRetention:
		err = retention.Main(args[1])
	default:
		return commands.Main(args, umask, commands.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr})
	}
	if err != nil { // the next reconciliation deals with what is left
		engine.LogFailure(args[0], args[2], err)
		return 1
	}
	return 0
}
