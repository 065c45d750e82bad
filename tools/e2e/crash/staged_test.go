package crash

import (
	"context"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tasks/tools/e2e/harness"
)

// smallSizes has a batch of two or more staged, in slices of two.
const smallSizes = "TASKS_SIZE=2"

func linesFor(command string, ids ...string) (lines string) {
	quoted, _ := json.Marshal(command)
	for _, id := range ids {
		lines += `{"id":"` + id + `","command":` + string(quoted) + "}\n"
	}
	return lines
}

func pauseQueue(c *client) {
	c.try(nil, "queue", "set", "narrow", "--slots", "1")
	c.try(nil, "queue", "pause", "narrow")
}

// staged is a batch that the journal does not hold, nor its input.
func staged() story {
	ids := []string{"b", "c", "d"}
	return story{
		name: "staged", batch: ids,
		setUp: func(c *client) {
			pauseQueue(c)
			c.run("a", "--queue", "narrow")
		},
		act: func(c *client) {
			lines := linesFor(`read -r input; [ "$input" = whole ] || exit 1; `+job, ids...)
			c.learn(asked, admit, ids...)
			out := c.try([]string{smallSizes}, "run", "--queue", "narrow", "--stdin", c.write("input", "whole\n"), "--batch", c.write("batch", lines))
			c.conclude(admit, out, ids...)
		},
		wrapUp: func(c *client) {
			c.checkNothingStaged()
			c.try(nil, "queue", "start", "narrow")
		},
	}
}

// abandoned has its faults in the command that takes back a batch whose process was killed.
func abandoned() story {
	ids := []string{"b", "c"}
	return story{
		name: "abandoned",
		setUp: func(c *client) {
			c.learn(asked, admit, ids...)
			c.learn(refused, admit, ids...)
			c.stage(whenWritten, linesFor(job, ids...)).kill()
		},
		act:    func(c *client) { c.try(nil, "ls") },
		wrapUp: (*client).checkNothingStaged,
	}
}

func (c *client) checkNothingStaged() {
	c.t.Helper()
	stages, _ := filepath.Glob(filepath.Join(c.Root, "staging", "[0-9]*"))
	dirs, _ := filepath.Glob(filepath.Join(c.Root, "tasks", "*", "*", "*"))
	if tasks := c.list(); len(stages) > 0 || len(dirs) != len(tasks) {
		c.t.Errorf("with %d tasks, there are %q and %q", len(tasks), stages, dirs)
	}
}

// The moments at which a batch is held. At neither does it have the lock.
func whenDrafted(verb, action, path string) bool {
	return verb == "run" && action == "sync" && filepath.Base(filepath.Dir(filepath.Dir(path))) == "staging"
}

func whenWritten(verb, action, _ string) bool { return verb == "run" && action == "syncfs" }

// heldCommand is a command that stands still.
type heldCommand struct {
	kill   func()
	finish func() harness.Outcome
}

func (c *client) stage(moment func(verb, action, path string) bool, lines string, flags ...string) heldCommand {
	c.t.Helper()
	return c.hold(moment, lines, slices.Concat([]string{"run", "--batch", "-"}, flags)...)
}

// hold runs a command, with small sizes, up to a moment.
func (c *client) hold(moment func(verb, action, path string) bool, stdin string, args ...string) heldCommand {
	c.t.Helper()
	c.referee.locked(func() { c.referee.hold = moment })
	ctx, cancel := harness.WithTimeout(context.Background())
	c.t.Cleanup(cancel)
	cmd := c.Command(ctx, args...)
	cmd.Env = slices.Concat(cmd.Env, []string{smallSizes})
	cmd.Stdin = strings.NewReader(stdin)
	ended := make(chan harness.Outcome, 1)
	go func() { ended <- harness.Finish(cmd) }()
	select {
	case conn := <-c.referee.held:
		finish := func() harness.Outcome {
			_ = conn.Close()
			return <-ended
		}
		return heldCommand{finish: finish, kill: func() {
			cancel()
			<-ended
			_ = conn.Close()
		}}
	case out := <-ended:
		c.t.Fatalf("the command was not held: exit code %d\n%s", out.Code, out.Stderr)
		return heldCommand{}
	}
}

// race is something that another caller does while a batch is staged, and what must come of both.
type race struct {
	name      string
	before    [][]string
	lines     string
	flags     []string
	meanwhile [][]string
	code      int
	says      string
	statuses  string // of all tasks, oldest first
}

func races() []race {
	abc := linesFor("true", "a", "b", "c")
	named := `{"name":"n","command":"true"}` + "\ntrue\n"
	queued := func(args ...string) []string { return append([]string{"run", "--queue", "narrow"}, args...) }
	return []race{
		{name: "stranger", lines: abc, meanwhile: [][]string{queued("--id", "x", "true"), {"cancel", "--all"}, {"doctor"}, {"doctor", "--repair"}},
			says: "a\nb\nc\n", statuses: "queued queued queued cancelled"},
		{name: "same id", lines: abc, meanwhile: [][]string{queued("--id", "b", "-c", "true")},
			says: "task b already exists", statuses: "queued queued queued"},
		{name: "other id", lines: abc, meanwhile: [][]string{queued("--id", "b", "-c", "false")},
			code: 69, says: "line 2: the id b is taken", statuses: "queued"},
		{name: "name", lines: named, meanwhile: [][]string{queued("--name", "n", "-c", "false")},
			code: 69, says: `line 1: the name "n" is held`, statuses: "queued"},
		{name: "finished name", lines: named, meanwhile: [][]string{queued("--name", "n", "false"), {"cancel", "n"}},
			statuses: "cancelled queued queued"},
		{name: "group", lines: "true\nfalse\n", flags: []string{"--group", "g"}, meanwhile: [][]string{queued("--group", "g", "--batch", "false.txt")},
			says: "1 already there", statuses: "queued queued"},
		{name: "parent", before: [][]string{queued("--id", "p", "true")}, lines: abc, flags: []string{"--parent", "p"}, meanwhile: [][]string{{"cancel", "p"}},
			code: 69, says: "the parent task p is stopping or was stopped", statuses: "cancelled"},
		{name: "dependency", before: [][]string{queued("--id", "p", "true")}, lines: abc, flags: []string{"--after", "p"}, meanwhile: [][]string{{"cancel", "p"}},
			statuses: "cancelled cancelled cancelled cancelled"},
		{name: "max_queued", before: [][]string{{"config", "max_queued", "3"}}, lines: abc, meanwhile: [][]string{queued("true")},
			code: 69, says: "line 1: 4 tasks would be queued", statuses: "queued"},
	}
}

func TestStagedBatchMeetsAnotherCaller(t *testing.T) {
	begin(t)
	moments := map[string]func(verb, action, path string) bool{"drafted": whenDrafted, "written": whenWritten}
	for _, r := range races() {
		for name, moment := range moments {
			t.Run(r.name+"/"+name, func(t *testing.T) {
				t.Parallel()
				c := newClient(t, fault{})
				pauseQueue(c)
				c.write("false.txt", "false\n")
				for _, args := range r.before {
					c.try(nil, args...)
				}
				batch := c.stage(moment, r.lines, append([]string{"--queue", "narrow"}, r.flags...)...)
				if out := c.Try("status", "a"); !strings.Contains(out.Stderr, "unknown task") {
					t.Errorf("a staged task is shown: %s%s", out.Stdout, out.Stderr)
				}
				for _, args := range r.meanwhile {
					c.try(nil, args...)
				}
				if out := batch.finish(); out.Code != r.code || !strings.Contains(out.Stdout+out.Stderr, r.says) {
					t.Errorf("exit code %d\n%s%s", out.Code, out.Stdout, out.Stderr)
				}
				c.checkStatuses(r.statuses)
				c.checkNothingStaged()
				c.Try("cancel", "--all")
			})
		}
	}
}

func (c *client) checkStatuses(want string) {
	c.t.Helper()
	var statuses []string
	for _, status := range slices.Backward(c.try(nil, "ls", "--all", "--json").Field("tasks.#.status").Array()) {
		statuses = append(statuses, status.Str)
	}
	if got := strings.Join(statuses, " "); got != want {
		c.t.Errorf("the tasks are %s, and not %s", got, want)
	}
}

func TestTwoStagedBatchesWithOneID(t *testing.T) {
	begin(t)
	c := newClient(t, fault{})
	pauseQueue(c)
	first := c.stage(whenWritten, linesFor("true", "a", "b", "c"), "--queue", "narrow")
	second := c.try([]string{smallSizes}, "run", "--queue", "narrow", "--batch", c.write("batch", linesFor("true", "d", "e", "c")))
	out := first.finish()
	if second.Stderr != "" || out.Code != 0 || !strings.Contains(out.Stderr, "task c already exists") {
		t.Errorf("the second said %q, and the first %q, with exit code %d", second.Stderr, out.Stderr, out.Code)
	}
	c.checkStatuses("queued queued queued queued queued")
	c.checkNothingStaged()
	c.Try("cancel", "--all")
}
