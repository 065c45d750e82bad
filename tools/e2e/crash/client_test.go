package crash

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"golang.org/x/sys/unix"

	"tasks/exec/proc"
	"tasks/taskfs/textutil"
	"tasks/tools/e2e/harness"
)

// secret is in the environment of every caller.
const secret = "inherited-secret-7f3a"

// Every task runs job, and is known by its id and description together. The ledger is the
// world outside: it shows what really ran. A job ends only once the gate is open.
const (
	ledger    = `>>"${TASKS_DIR%%/disk/*}/ledger"`
	jobStart  = `echo "start $TASKS_ID$LIFE $$" ` + ledger + `; `
	awaitGate = `read -r _ <"${TASKS_DIR%%/disk/*}/gate"; `
	jobEnd    = awaitGate + `echo out; echo err >&2; echo "end $TASKS_ID$LIFE" ` + ledger + `; exit 7`
	job       = jobStart + jobEnd
	hook      = `echo "hook $TASKS_FINISHED_ID" ` + ledger

	jobExitCode, jobOutputBytes = 7, len("out\nerr\n")
)

// request is something that a client can ask for a task.
type request string

const (
	admit  request = "admit"
	stop   request = "stop"
	send   request = "send"
	take   request = "take"
	remove request = "remove"
)

// stage is how far a request got. One that is only asked may or may not have happened.
type stage int

const (
	asked stage = iota
	granted
	refused
	shown // the client was shown the task, with this outcome if it had one
)

type fact struct {
	stage   stage
	request request
	task    string
	outcome string
}

// client uses a root, and remembers all that it was told.
type client struct {
	*harness.World
	t       *testing.T
	referee *referee
	dismiss func()
	gate    *os.File

	facts    []fact   // guarded by the referee's lock
	received []string // the texts that recv has printed
	// interrupted allows for tasks that lost their supervisor to the story itself.
	interrupted bool
}

func newClient(t *testing.T, f fault) *client {
	var dismiss func()
	t.Cleanup(func() { dismiss() }) // after the world's own checks, which need its boot id
	c := &client{World: harness.NewWorld(t), t: t}
	// The root's parent is made with it, and must last too.
	must(t, os.Mkdir(filepath.Join(c.Dir, "disk"), 0o700))
	c.Root = filepath.Join(c.Dir, "disk", "state", "root")
	c.Env = append(c.Env, "TASKS_DIR="+c.Root, "SECRET="+secret, "GOMAXPROCS=1")
	c.referee, dismiss = newReferee(t, c.World, f)
	c.dismiss = dismiss
	path := filepath.Join(c.Dir, "gate")
	must(t, unix.Mkfifo(path, 0o600))
	gate, err := os.OpenFile(path, os.O_RDWR, 0)
	must(t, err)
	t.Cleanup(func() { _ = gate.Close() })
	c.gate = gate
	return c
}

func (c *client) openGate() {
	_, err := c.gate.WriteString(strings.Repeat("\n", 16))
	must(c.t, err)
}

func (c *client) learn(s stage, r request, tasks ...string) {
	c.referee.locked(func() {
		for _, name := range tasks {
			c.facts = append(c.facts, fact{stage: s, request: r, task: name})
		}
	})
}

// try runs a command, which may fail only if the fault was its own.
func (c *client) try(env []string, args ...string) harness.Outcome {
	c.t.Helper()
	ctx, cancel := harness.WithTimeout(context.Background())
	defer cancel()
	cmd := c.Command(ctx, args...)
	cmd.Env = slices.Concat(cmd.Env, env)
	out := harness.Finish(cmd)
	c.t.Logf("tasks %s: exit code %d\n%s", textutil.Clip(textutil.ShellLine(args), 60), out.Code, out.Stderr)
	if ctx.Err() != nil {
		c.t.Fatalf("tasks %s hangs", args[0])
	}
	victim, _ := c.referee.struck()
	const storage = 74
	if own := victim.PID == cmd.Process.Pid; own && (out.Code == -1 || out.Code == storage) {
		return out
	} else if out.Code != 0 && !out.Field("result").Exists() && !out.Field("tasks").Exists() {
		c.t.Fatalf("tasks %s: exit code %d\n%s", args[0], out.Code, out.Stdout)
	}
	out.Code = 0 // it may be that of a task
	return out
}

// ask makes a request for some tasks, and reports whether it was granted.
func (c *client) ask(r request, tasks []string, args ...string) bool {
	c.t.Helper()
	c.learn(asked, r, tasks...)
	out := c.try(nil, args...)
	c.conclude(r, out, tasks...)
	return out.Code == 0
}

func (c *client) conclude(r request, out harness.Outcome, tasks ...string) {
	switch {
	case out.Code == 0:
		c.learn(granted, r, tasks...)
	case out.Code > 0 && c.referee.fault.calls == 1: // a disk that goes on failing may not let a commit be taken back
		c.learn(refused, r, tasks...)
	}
}

func (c *client) run(id string, flags ...string) bool {
	c.t.Helper()
	return c.ask(admit, []string{id}, slices.Concat([]string{"run", "--id", id, "--grace", "1h"}, flags, []string{"-c", job})...)
}

// recv takes one message as the task would, and returns its text.
func (c *client) recv(id string) string {
	c.t.Helper()
	c.learn(asked, take, id)
	out := c.try([]string{"TASKS_ID=" + id}, "recv", "--one")
	if out.Code == 0 && out.Stdout == "" {
		c.learn(refused, take, id)
	} else {
		c.conclude(take, out, id)
	}
	return out.ID()
}

// look runs a command that prints tasks, and returns them by name.
func (c *client) look(args ...string) map[string]gjson.Result {
	c.t.Helper()
	tasks := map[string]gjson.Result{}
	for _, t := range c.try(nil, append(args, "--json")...).Field("tasks").Array() {
		tasks[t.Get("task_id").Str+t.Get("description").Str] = t
	}
	c.referee.locked(func() {
		for name, t := range tasks {
			c.facts = append(c.facts, fact{stage: shown, task: name, outcome: outcomeOf(t)})
		}
	})
	return tasks
}

func (c *client) list() map[string]gjson.Result { return c.look("ls", "--all") }

func outcomeOf(t gjson.Result) string {
	if !t.Get("result").Exists() {
		return ""
	}
	return t.Get("[status,result.error.code,result.exit_code,result.shutdown_origin]").Raw
}

func (c *client) readLedger() string {
	text, _ := os.ReadFile(filepath.Join(c.Dir, "ledger"))
	return string(text)
}

// entries returns the rest of each line of the ledger about one event of one task.
func (c *client) entries(event, name string) (details []string) {
	for line := range strings.Lines(c.readLedger()) {
		if words := strings.Fields(line); len(words) >= 2 && words[0] == event && words[1] == name {
			details = append(details, strings.Join(words[2:], " "))
		}
	}
	return details
}

func (c *client) await(what string, holds func() bool) {
	c.t.Helper()
	if !harness.Eventually(holds) {
		c.t.Fatalf("%s never happened\n%s", what, c.Try("ls", "--all").Stdout)
	}
}

// awaitStart returns once the tasks run, and their supervisors have said so.
func (c *client) awaitStart(ids ...string) {
	for _, id := range ids {
		c.await("the start of "+id, func() bool { return len(c.entries("start", id)) > 0 && c.list()[id].Get("pid").Exists() })
	}
}

func (c *client) awaitQuiet() {
	c.t.Helper()
	c.await("the end of all processes", c.Quiet)
}

// letRun leaves the background to itself, until it is done or has met the fault.
func (c *client) letRun() {
	c.t.Helper()
	c.await("the end of all processes", func() bool {
		_, struck := c.referee.struck()
		return struck || c.Quiet()
	})
}

// tell plays a story up to its fault, if any, and then lets the root recover with one
// ordinary command and no further help.
func (c *client) tell(s story) {
	if s.setUp != nil {
		s.setUp(c)
	}
	c.referee.locked(func() { c.referee.armed = true })
	s.act(c)
	c.referee.locked(func() { c.referee.armed = false })

	victim, _ := c.referee.struck()
	unfinished := proc.Alive(victim)
	c.checkFinalMeansGone(c.list())
	if s.then != nil {
		s.then(c)
	}
	c.openGate()
	c.wrapUp(s)
	c.awaitQuiet()
	if unfinished { // that command came before the end of the trouble, so it was not the next
		c.list()
		c.awaitQuiet()
	}
}

func (c *client) wrapUp(s story) {
	if s.wrapUp != nil {
		s.wrapUp(c)
	}
}

func (c *client) checkFinalMeansGone(tasks map[string]gjson.Result) {
	for _, p := range c.Processes() {
		for name, t := range tasks {
			if outcomeOf(t) != "" && slices.Contains(c.entries("start", name), fmt.Sprint(p.PID)) {
				c.t.Errorf("%s is %s, but its command is alive", name, outcomeOf(t))
			}
		}
	}
}
