package harness

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"

	"tasks/exec/proc"
	"tasks/taskfs/textutil"
)

// World is one test's directory, root and environment.
type World struct {
	Dir  string
	Root string
	Env  []string
	// Damaged skips the closing doctor, for a test that leaves its root broken on purpose.
	Damaged bool
}

// Outcome is how one invocation went.
type Outcome struct {
	Stdout, Stderr string
	Code           int // -1 if it was killed
}

// Field reads a gjson path of the output.
func (o Outcome) Field(path string) gjson.Result { return gjson.Get(o.Stdout, path) }

// ID is the output as the id of a task.
func (o Outcome) ID() string { return strings.TrimSpace(o.Stdout) }

// NewWorld returns a world that is checked and cleared away when the test ends.
func NewWorld(t testing.TB) *World {
	t.Helper()
	w := worldIn(t.TempDir())
	t.Cleanup(func() {
		if err := w.end(); err != nil {
			t.Error(err)
		}
	})
	return w
}

func worldIn(dir string) *World {
	w := &World{Dir: dir, Root: filepath.Join(dir, "root")}
	w.Env = []string{
		"PATH=" + filepath.Dir(Bin) + ":" + os.Getenv("PATH"), "HOME=" + dir, "TASKS_DIR=" + w.Root,
		"GORACE=atexit_sleep_ms=0 log_path=" + filepath.Join(dir, "race-report"), w.mark(),
	}
	return w
}

// mark passes for another root's, so that even supervisors inherit it.
func (w *World) mark() string { return proc.MarkPrefix + "TEST=" + w.Dir }

// Command prepares an invocation of the binary.
func (w *World) Command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, Bin, args...)
	cmd.Dir, cmd.Env = w.Dir, w.Env
	return cmd
}

// Try runs the binary, and kills it if it takes longer than Timeout.
func (w *World) Try(args ...string) Outcome {
	ctx, cancel := WithTimeout(context.Background())
	defer cancel()
	return Finish(w.Command(ctx, args...))
}

// Finish runs a prepared command.
func Finish(cmd *exec.Cmd) Outcome {
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		stderr.WriteString(err.Error())
	}
	return Outcome{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// Tasks runs the binary, and fails the test unless it exits 0.
func (w *World) Tasks(t testing.TB, args ...string) Outcome {
	t.Helper()
	outcome := w.Try(args...)
	if outcome.Code != 0 {
		t.Fatalf("tasks %s: exit code %d\n%s%s", textutil.ShellLine(args), outcome.Code, outcome.Stdout, outcome.Stderr)
	}
	return outcome
}

// end stops what is still active, then checks the root and the process table.
func (w *World) end() (err error) {
	owners := map[string]bool{}
	for _, owner := range w.Try("ls", "--all-owners", "--active", "--all", "--json").Field("tasks.#.owner").Array() {
		if !owners[owner.Str] {
			owners[owner.Str] = true
			w.Try("cancel", "--all", "--force", "--owner", owner.Str)
		}
	}
	if !Eventually(w.Quiet) {
		for _, p := range w.Processes() {
			err = errors.Join(err, fmt.Errorf("process %d was left behind: %q", p.PID, CommandLine(p)))
			_ = proc.Signal(p, syscall.SIGKILL)
		}
	}
	if doctor := w.Try("doctor"); doctor.Code != 0 && !w.Damaged {
		err = errors.Join(err, fmt.Errorf("doctor:\n%s%s", doctor.Stdout, doctor.Stderr))
	}
	reports, _ := filepath.Glob(filepath.Join(w.Dir, "race-report*"))
	for _, report := range reports {
		text, _ := os.ReadFile(report)
		err = errors.Join(err, errors.New(string(text)))
	}
	return err
}
