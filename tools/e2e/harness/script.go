package harness

import (
	"errors"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"tasks/exec/proc"
	"tasks/taskfs/task"
)

type worldKey struct{}

// Scripts runs the scenarios in a directory, each in a World, with env added to its
// environment. Beside testscript's own commands they have:
//
//	tasks ARG...                    exec tasks ARG...
//	exits CODE PROGRAM ARG...       exec, and expect that exit code
//	eventually REGEX PROGRAM ARG... exec again and again until it succeeds and stdout matches
//	capture NAME                    set a variable to the last stdout, trimmed
//	alive PID...                    expect each process to be alive now; with !, dead or a zombie
//	gone PID...                     wait until each process is dead
//	send SIGNAL PID                 signal a process that the scenario started
//	damaged                         skip the closing doctor
//
// The condition [root] holds for uid 0, and [sandbox] where CanSandbox does.
func Scripts(t *testing.T, dir string, env ...string) {
	t.Helper()
	testscript.Run(t, testscript.Params{
		Dir: dir, RequireUniqueNames: true, Condition: condition,
		Setup: func(e *testscript.Env) error {
			e.Vars = append(e.Vars, env...)
			return setUp(e)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"tasks": tasksCmd, "exits": exitsCmd, "eventually": eventuallyCmd, "capture": captureCmd,
			"alive": aliveCmd, "gone": goneCmd, "send": sendCmd,
			"damaged": func(ts *testscript.TestScript, _ bool, _ []string) { worldOf(ts).Damaged = true },
		},
	})
}

func setUp(env *testscript.Env) error {
	w := worldIn(env.WorkDir)
	env.Vars, env.Values[worldKey{}] = append(env.Vars, w.Env...), w
	env.Defer(func() {
		if err := w.end(); err != nil {
			env.T().Fatal(err)
		}
	})
	return nil
}

func condition(name string) (bool, error) {
	switch name {
	case "root":
		return os.Geteuid() == 0, nil
	case "sandbox":
		return CanSandbox(), nil
	}
	return false, errors.New("unknown condition " + name)
}

// CanSandbox reports whether unshare(1) may make user, pid and mount namespaces here.
func CanSandbox() bool { return exec.Command("unshare", "-Urpf", "--mount-proc", "true").Run() == nil }

func worldOf(ts *testscript.TestScript) *World {
	w, _ := ts.Value(worldKey{}).(*World)
	return w
}

func exitCode(ts *testscript.TestScript, args []string) int {
	err := ts.Exec(args[0], args[1:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	ts.Check(err)
	return 0
}

func tasksCmd(ts *testscript.TestScript, negated bool, args []string) {
	if code := exitCode(ts, append([]string{Bin}, args...)); negated != (code != 0) {
		ts.Fatalf("exit code %d", code)
	}
}

func exitsCmd(ts *testscript.TestScript, _ bool, args []string) {
	if code := exitCode(ts, args[1:]); strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

func eventuallyCmd(ts *testscript.TestScript, _ bool, args []string) {
	pattern, err := regexp.Compile("(?m)" + args[0])
	ts.Check(err)
	if !Eventually(func() bool { return exitCode(ts, args[1:]) == 0 && pattern.MatchString(ts.ReadFile("stdout")) }) {
		ts.Fatalf("never matched %s", args[0])
	}
}

func captureCmd(ts *testscript.TestScript, _ bool, args []string) {
	value := strings.TrimSpace(ts.ReadFile("stdout"))
	if value == "" {
		ts.Fatalf("nothing to capture")
	}
	ts.Setenv(args[0], value)
}

// process is the zero Process if there is none with that pid.
func process(ts *testscript.TestScript, text string) task.Process {
	pid, err := strconv.Atoi(text)
	ts.Check(err)
	p, _ := proc.Identify(pid)
	return p
}

func aliveCmd(ts *testscript.TestScript, negated bool, args []string) {
	for _, pid := range args {
		if alive := proc.Alive(process(ts, pid)); alive == negated {
			ts.Fatalf("process %s: alive is %v", pid, alive)
		}
	}
}

func goneCmd(ts *testscript.TestScript, _ bool, args []string) {
	for _, pid := range args {
		if p := process(ts, pid); !Eventually(func() bool { return !proc.Alive(p) }) {
			ts.Fatalf("process %s is still alive", pid)
		}
	}
}

func sendCmd(ts *testscript.TestScript, _ bool, args []string) {
	sig, err := proc.ParseSignal(args[0])
	ts.Check(err)
	ts.Check(proc.Signal(process(ts, args[1]), sig))
}
