package crash

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// queueThree leaves tasks that a cancel settles in two slices. Whoever does not know that all
// were stopped starts b, or settles c as the dependent of a.
func queueThree(c *client) {
	pauseQueue(c)
	c.run("a", "--queue", "narrow")
	c.run("b", "--queue", "narrow")
	c.run("c", "--after", "a")
}

func cancelMany() story {
	return story{
		name: "sliced", setUp: queueThree,
		act: func(c *client) {
			c.learn(asked, stop, "a", "b", "c")
			for _, id := range c.try([]string{smallSizes}, "cancel", "a", "b", "c", "--json").Field("cancelled_ids").Array() {
				c.learn(granted, stop, id.Str)
			}
		},
		wrapUp: func(c *client) {
			for _, t := range c.list() {
				// Fallback markers, which keep only milliseconds, are made one by one. A commit stops all.
				if t.Get("stop.requested_at").Time().Nanosecond()%int(time.Millisecond) != 0 {
					c.learn(granted, stop, "a", "b", "c")
				}
			}
			c.try(nil, "queue", "start", "narrow")
		},
	}
}

// holdCancel has a cancel of all stand still, with its decision stored and no task settled.
func (c *client) holdCancel() heldCommand {
	betweenSlices := func(verb, action, _ string) bool { return verb == "cancel" && action == "yield" }
	return c.hold(betweenSlices, "", "cancel", "--all")
}

func (c *client) checkAllStopped(ids ...string) {
	c.t.Helper()
	for _, id := range ids {
		events := c.try(nil, "events", id, "--json").Stdout
		if c.list()[id].Get("result.shutdown_origin").Str != "session" || strings.Count(events, `"task.stop_requested"`) != 1 {
			c.t.Errorf("%s was not stopped once, for its session:\n%s", id, events)
		}
	}
	if _, err := os.Stat(filepath.Join(c.Root, "stops.json")); err == nil {
		c.t.Error("stops.json is still there")
	}
}

func TestSlicedCancelLetsALaterTaskRun(t *testing.T) {
	begin(t)
	for name, end := range map[string]func(*client, heldCommand){
		"finished": func(c *client, cancel heldCommand) {
			if out := cancel.finish(); out.Code != 0 || out.Stdout != "a\nb\nc\n" {
				c.t.Errorf("exit code %d\n%s%s", out.Code, out.Stdout, out.Stderr)
			}
		},
		"killed": func(_ *client, cancel heldCommand) { cancel.kill() },
	} {
		t.Run(name, func(t *testing.T) {
			c := newClient(t, fault{})
			queueThree(c)
			cancel := c.holdCancel()
			c.openGate()
			c.run("later", "--queue", "narrow")
			c.try(nil, "queue", "start", "narrow")
			c.look("wait", "later")
			c.checkStatuses("queued queued queued failed")
			if out := c.Try("run", "--parent", "a", "true"); !strings.Contains(out.Stderr, "is stopping") {
				t.Errorf("a stopped task was given a child: %s", out.Stderr)
			}
			c.try(nil, "doctor")
			end(c, cancel)
			c.list()
			c.awaitQuiet()
			c.checkAllStopped("a", "b", "c")
		})
	}
}

func TestSecondCancelKeepsTheFirstRequest(t *testing.T) {
	begin(t)
	c := newClient(t, fault{})
	queueThree(c)
	first := c.holdCancel()
	if out := c.try([]string{smallSizes}, "cancel", "a", "b", "c", "--json"); !out.Field("replayed").Bool() || out.Field("cancelled_count").Int() != 3 {
		t.Errorf("the second said %s", out.Stdout)
	}
	if out := first.finish(); out.Stdout != "a\nb\nc\n" {
		t.Errorf("the first said %s%s", out.Stdout, out.Stderr)
	}
	c.checkAllStopped("a", "b", "c")
}
