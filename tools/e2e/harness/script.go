package harness

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/gofrs/flock"
	"github.com/rogpeppe/go-internal/testscript"

	"tasks/exec/engine"
	"tasks/exec/proc"
	"tasks/taskfs/task"
)

type worldKey struct{}

// Scripts runs the scenarios in a directory, as Params describes.
func Scripts(t *testing.T, dir string, env ...string) {
	t.Helper()
	testscript.Run(t, Params(dir, env...))
}

// Params gives each scenario in a directory a World, with env added to its environment.
// Beside testscript's own commands they have:
//
//	[!] tasks ARG...                exec tasks ARG...
//	[!] exits CODE PROGRAM ARG...   exec, and expect that exit code; with !, any other
//	[!] alive PID...                expect each process to be alive now; with !, dead or a zombie
//	eventually REGEX PROGRAM ARG... exec again and again until it succeeds and stdout matches
//	capture NAME                    set a variable to the last stdout, trimmed
//	gone PID...                     wait until each process is dead
//	send SIGNAL PID                 signal a process that the scenario started; STOP waits until it has stopped
//	freeze PID                      send STOP to a helper, outside any transaction
//	quiet                           wait until the scenario has no process, so that no helper acts by itself
//	find-launcher NAME              set a variable to the pid of the one launcher (needs /proc)
//	kill-launcher                   kill the one launcher, so that it acts on nothing (needs /proc)
//	damaged                         skip the closing doctor
//	[!] example NAME                run a block of the manual; a console block must print what it shows
//	example-file NAME FILE          save a block of the manual
//	example-typing NAME TEXT KEYS   run a block at a terminal, and type the keys once it shows the text
//
// The condition [root] holds for uid 0, [sandbox] where CanSandbox does, and [timens] where
// a time namespace may be made. As on macOS, [subreaper] is false where orphans do not return to
// their supervisor, and [environ] where the system's programs hide their environment.
// [bindfs] holds where bindfs(1) can be mounted in a private namespace.
func Params(dir string, env ...string) testscript.Params {
	return testscript.Params{
		Dir: dir, RequireUniqueNames: true, Condition: condition,
		Setup: func(e *testscript.Env) error {
			e.Vars = append(e.Vars, env...)
			return setUp(e)
		},
		Cmds: map[string]Command{
			"tasks":         Program(Bin),
			"exits":         exitsCmd,
			"alive":         aliveCmd,
			"eventually":    NoNegation(eventuallyCmd),
			"capture":       NoNegation(captureCmd),
			"gone":          NoNegation(goneCmd),
			"send":          NoNegation(sendCmd),
			"freeze":        NoNegation(freezeCmd),
			"quiet":         NoNegation(quietCmd),
			"find-launcher": NoNegation(findLauncherCmd),
			"kill-launcher": NoNegation(killLauncherCmd),
			"damaged":       NoNegation(damagedCmd),

			"example":        exampleCmd,
			"example-file":   NoNegation(exampleFileCmd),
			"example-typing": NoNegation(exampleTypingCmd),
		},
	}
}

// Command is a command of a scenario.
type Command = func(ts *testscript.TestScript, negated bool, args []string)

// NoNegation makes a command that refuses a !, which would have no clear meaning before it.
func NoNegation(run func(*testscript.TestScript, []string)) Command {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated {
			ts.Fatalf("this command cannot be negated")
		}
		run(ts, args)
	}
}

// Program makes a command that runs a binary, and expects it to succeed or, with !, to fail.
func Program(bin string) Command {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		code := ExitCode(ts, bin, args...)
		if failed := code != 0; failed != negated {
			ts.Fatalf("exit code %d", code)
		}
	}
}

func setUp(env *testscript.Env) error {
	w := worldIn(env.WorkDir)
	env.Vars = append(env.Vars, w.Env...)
	env.Values[worldKey{}] = w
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
	case "subreaper", "environ":
		return runtime.GOOS == "linux" && !likeMac, nil
	case "timens":
		return exec.Command("unshare", "-UrT", "true").Run() == nil, nil
	case "bindfs":
		return canBindFS(), nil
	case "sandbox":
		return CanSandbox(), nil
	}
	return false, errors.New("unknown condition " + name)
}

// CanSandbox reports whether unshare(1) may make user, pid and mount namespaces here.
func CanSandbox() bool { return exec.Command("unshare", "-Urpf", "--mount-proc", "true").Run() == nil }

func canBindFS() bool {
	_, missing := exec.LookPath("bindfs")
	_, noFUSE := os.Stat("/dev/fuse")
	return missing == nil && noFUSE == nil && exec.Command("unshare", "-mu", "true").Run() == nil
}

// ExitCode runs a program as the scenario's exec would.
func ExitCode(ts *testscript.TestScript, program string, args ...string) int {
	err := ts.Exec(program, args...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	ts.Check(err)
	return 0
}

func exitsCmd(ts *testscript.TestScript, negated bool, args []string) {
	named, err := strconv.Atoi(args[0])
	ts.Check(err)
	code := ExitCode(ts, args[1], args[2:]...)
	if negated && code == named {
		ts.Fatalf("exit code %d, want any other", code)
	}
	if !negated && code != named {
		ts.Fatalf("exit code %d, want %d", code, named)
	}
}

func eventuallyCmd(ts *testscript.TestScript, args []string) {
	pattern, err := regexp.Compile("(?m)" + args[0])
	ts.Check(err)
	matches := func() bool {
		return ExitCode(ts, args[1], args[2:]...) == 0 && pattern.MatchString(ts.ReadFile("stdout"))
	}
	if !Eventually(matches) {
		ts.Fatalf("never matched %s", args[0])
	}
}

func damagedCmd(ts *testscript.TestScript, _ []string) {
	ts.Value(worldKey{}).(*World).Damaged = true
}

func captureCmd(ts *testscript.TestScript, args []string) {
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
	p, _ := proc.Identify(pid) // failing to find it is an answer
	return p
}

func aliveCmd(ts *testscript.TestScript, negated bool, args []string) {
	for _, pid := range args {
		if alive := proc.Alive(process(ts, pid)); alive == negated {
			ts.Fatalf("process %s: alive is %v", pid, alive)
		}
	}
}

func goneCmd(ts *testscript.TestScript, args []string) {
	for _, pid := range args {
		if p := process(ts, pid); !Eventually(func() bool { return !proc.Alive(p) }) {
			ts.Fatalf("process %s is still alive", pid)
		}
	}
}

func sendCmd(ts *testscript.TestScript, args []string) {
	sig, err := proc.ParseSignal(args[0])
	ts.Check(err)
	p := process(ts, args[1])
	ts.Check(proc.Signal(p, sig))
	if sig == syscall.SIGSTOP && !AwaitStopped(p.PID) {
		ts.Fatalf("process %d did not stop", p.PID)
	}
}

func freezeCmd(ts *testscript.TestScript, args []string) {
	lock := flock.New(filepath.Join(ts.Value(worldKey{}).(*World).Root, "lock"))
	ts.Check(lock.Lock())
	defer lock.Close()
	sendCmd(ts, []string{"STOP", args[0]})
}

func quietCmd(ts *testscript.TestScript, _ []string) {
	if !Eventually(ts.Value(worldKey{}).(*World).Quiet) {
		ts.Fatalf("a process is left")
	}
}

func killLauncherCmd(ts *testscript.TestScript, _ []string) {
	p := awaitLauncher(ts)
	ts.Check(proc.Signal(p, syscall.SIGKILL))
	goneCmd(ts, []string{strconv.Itoa(p.PID)})
}

func findLauncherCmd(ts *testscript.TestScript, args []string) {
	ts.Setenv(args[0], strconv.Itoa(awaitLauncher(ts).PID))
}

func awaitLauncher(ts *testscript.TestScript) task.Process {
	world := ts.Value(worldKey{}).(*World)
	var launchers []task.Process
	started := func() bool {
		launchers = slices.DeleteFunc(world.Processes(), func(p task.Process) bool {
			return !strings.Contains(CommandLine(p), "\x00"+engine.RoleLauncher+"\x00")
		})
		return len(launchers) == 1
	}
	if !Eventually(started) {
		ts.Fatalf("there are %d launchers", len(launchers))
	}
	return launchers[0]
}
