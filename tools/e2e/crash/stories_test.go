package crash

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"tasks/exec/engine"
	"tasks/exec/proc"
)

// story is a use of the tool. Only act meets faults; then follows the one command that
// must have recovered from them, while the gate is still as act left it.
type story struct {
	name             string
	setUp, act, then func(*client)
	wrapUp           func(*client) // ends what would wait for ever
	batch            []string      // tasks that exist together or not at all
}

func stories() []story {
	return []story{
		firstRun(), foreground(), batch(), delayed(), settle(), cancelTree(),
		messages(), feed(), resume(), prune(), lose(), reboot(), bounce(), edit(), service(),
		staged(), abandoned(), cancelMany(),
	}
}

// finished leaves tasks that have run to their end.
func finished(ids ...string) func(*client) {
	return func(c *client) {
		c.openGate()
		for _, id := range ids {
			c.run(id)
		}
		c.awaitQuiet()
		c.list()
	}
}

func (c *client) write(name, text string) string {
	path := filepath.Join(c.Dir, name)
	must(c.t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// firstRun makes the root. Its client asks again, as one that got no answer would.
func firstRun() story {
	return story{
		name: "run",
		act: func(c *client) {
			c.openGate()
			c.run("a")
			c.letRun()
		},
		then: func(c *client) { c.run("a") },
	}
}

func foreground() story {
	return story{name: "foreground", setUp: finished("a"), act: func(c *client) {
		c.learn(asked, admit, "b") // it may fail after admitting the task
		if c.try(nil, "run", "--id", "b", "--wait", "--json", "-c", job).Code == 0 {
			c.learn(granted, admit, "b")
		}
	}}
}

// batch has one slot in a queue that comes and goes with it, and an input that the journal does not hold.
func batch() story {
	ids := []string{"b", "c", "d"}
	return story{name: "batch", batch: ids, setUp: finished("a"), act: func(c *client) {
		command, _ := json.Marshal(`read -r input; [ "$input" = whole ] || exit 1; ` + job)
		lines := ""
		for _, id := range ids {
			lines += `{"id":"` + id + `","command":` + string(command) + "}\n"
		}
		c.ask(admit, ids, "run", "--group", "g", "-j1", "--stdin", c.write("input", "whole\n"), "--batch", c.write("batch", lines))
		c.letRun()
	}}
}

// delayed is started by a launcher, which was asleep on a later alarm.
func delayed() story {
	return story{
		name:  "start",
		setUp: func(c *client) { c.openGate(); c.run("a", "--delay", "1h") },
		act: func(c *client) {
			if c.run("b", "--delay", "0.05") {
				c.await("the start of b", func() bool {
					_, struck := c.referee.struck()
					return struck || len(c.entries("start", "b")) > 0
				})
			}
		},
		then: func(c *client) {
			if victim, _ := c.referee.struck(); c.referee.fault.verb == engine.RoleLauncher && proc.Alive(victim) {
				c.await("the end of b", func() bool { return outcomeOf(c.list()["b"]) != "" })
			} else if c.list()["b"].Exists() {
				c.look("wait", "b")
			}
		},
		wrapUp: func(c *client) { c.ask(stop, []string{"a"}, "cancel", "--if-active", "a") },
	}
}

// settle frees a slot, fails a dependent and starts a hook, all with nobody watching.
func settle() story {
	return story{
		name: "settle",
		setUp: func(c *client) {
			c.run("a", "--queue", "narrow", "--on-finish", hook)
			c.run("b", "--queue", "narrow")
			c.run("c", "--after", "a")
			c.awaitStart("a")
		},
		act: func(c *client) {
			c.openGate()
			c.letRun()
			if _, struck := c.referee.struck(); !struck {
				c.look("wait", "a")
			}
		},
		then: func(c *client) {
			if c.referee.fault.verb != engine.RoleLauncher { // one that is claimed is never tried again
				c.await("the hook", func() bool { return len(c.entries("hook", "a")) > 0 })
			}
		},
	}
}

// cancelTree never opens the gate, and its grace is long: only TERM ends these tasks.
func cancelTree() story {
	tree := []string{"a", "b", "c"}
	return story{
		name: "cancel",
		setUp: func(c *client) {
			c.run("a")
			c.run("b", "--parent", "a", "--queue", "narrow")
			c.run("c", "--parent", "a", "--queue", "narrow")
			c.awaitStart("a", "b")
		},
		act: func(c *client) {
			c.learn(asked, stop, tree...)
			for _, id := range c.try(nil, "cancel", "a", "--json").Field("cancelled_ids").Array() {
				c.learn(granted, stop, id.Str)
			}
			c.letRun()
		},
		then: func(c *client) {
			if c.list()["a"].Get("stop").Exists() {
				c.learn(granted, stop, "a", "b")
				c.awaitQuiet()
			}
		},
	}
}

func messages() story {
	return story{
		name:  "recv",
		setUp: func(c *client) { c.run("a"); c.awaitStart("a") },
		act: func(c *client) {
			for _, text := range []string{"1", "2", "3"} {
				c.ask(send, []string{"a"}, "msg", "a", text)
			}
			c.received = append(c.received, c.recv("a"))
		},
		then: func(c *client) {
			texts := slices.DeleteFunc(append(c.received, c.recv("a")), func(text string) bool { return text == "" })
			if len(texts) == 0 || len(texts) == 2 && texts[0] >= texts[1] {
				c.t.Errorf("recv gave %q", texts)
			}
		},
	}
}

// feed has the supervisor deliver a message. The task then waits for the gate.
func feed() story {
	read := func(c *client) bool { return len(c.entries("read", "a")) > 0 }
	return story{
		name: "msg",
		setUp: func(c *client) {
			c.ask(admit, []string{"a"}, "run", "--id", "a", "-i", "-c",
				jobStart+`read -r text; echo "read a $text" `+ledger+`; `+jobEnd)
			c.awaitStart("a")
		},
		act: func(c *client) {
			c.learn(asked, take, "a")
			if c.ask(send, []string{"a"}, "msg", "a", "hello") {
				c.await("the delivery", func() bool {
					_, struck := c.referee.struck()
					return struck || c.Try("msg", "a", "--list", "--field", "messages.0.delivered_at").ID() != ""
				})
			}
		},
		then: func(c *client) {
			if outcomeOf(c.list()["a"]) != "" {
				return
			}
			if c.Tasks(c.t, "msg", "a", "--list", "--field", "messages.#").ID() == "0" {
				c.ask(send, []string{"a"}, "msg", "a", "hello")
			}
			c.await("the delivery", func() bool { return read(c) })
			c.await("the receipt", func() bool { return c.Try("msg", "a", "--list", "--field", "messages.0.delivered_at").ID() != "" })
			c.learn(granted, take, "a")
		},
	}
}

func resume() story {
	return story{name: "resume", setUp: finished("a"), act: func(c *client) {
		c.learn(asked, send, "b")
		if c.ask(admit, []string{"b"}, "resume", "--id", "b", "a", "go on") {
			c.learn(granted, send, "b")
		}
		c.letRun()
	}}
}

// prune then gives one of the ids to a new task, which nothing of the old may touch.
func prune() story {
	return story{
		name: "prune", batch: []string{"a", "b"}, setUp: finished("a", "b"),
		act: func(c *client) { c.ask(remove, []string{"a", "b"}, "prune", "--older-than", "0") },
		then: func(c *client) {
			if !c.list()["a"].Exists() {
				c.ask(admit, []string{"a2"}, "run", "--id", "a", "-d", "2", "-e", "LIFE=2", "-c", job)
			}
		},
	}
}

// lose has its faults in the command that finds a supervisor dead.
func lose() story {
	return story{
		name: "lost",
		setUp: func(c *client) {
			c.run("a", "--queue", "narrow")
			c.run("b", "--queue", "narrow")
			c.awaitStart("a")
			supervisor, err := proc.Identify(int(c.list()["a"].Get("supervisor_pid").Int()))
			must(c.t, err)
			c.interrupted = true
			must(c.t, proc.Signal(supervisor, syscall.SIGKILL))
			c.await("the supervisor's death", func() bool { return !proc.Alive(supervisor) })
		},
		act: func(c *client) { c.try(nil, "ls") },
	}
}

// reboot has its faults in the replay of the journal.
func reboot() story {
	return story{
		name: "reboot",
		setUp: func(c *client) {
			finished("a")(c)
			c.try(nil, "queue", "set", "narrow", "--slots", "1")
			c.try(nil, "queue", "pause", "narrow")
			c.run("b", "--queue", "narrow")
			c.referee.locked(func() { c.referee.boot = "second-boot" })
		},
		act:    func(c *client) { c.list() },
		wrapUp: func(c *client) { c.try(nil, "queue", "start", "narrow") },
	}
}
