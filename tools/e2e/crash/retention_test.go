package crash

import (
	"os"
	"path/filepath"
	"testing"

	"tasks/exec/engine"
)

// retain has a and b expire, and c stay for the sake of a task that waits for it.
func retain() story {
	expiring := []string{"a", "b"}
	return story{
		name: "retention", batch: expiring,
		setUp: func(c *client) {
			finished("a", "b", "c")(c)
			c.run("d", "--after-any", "c", "--hold")
		},
		act: func(c *client) {
			c.learn(asked, remove, expiring...)
			c.try(nil, "config", "keep_for", "1ms")
			c.await("the pass", func() bool {
				_, struck := c.referee.struck()
				mark, _ := os.ReadFile(filepath.Join(c.Root, "retention.json")) // there is none at first
				return struck || len(mark) > 0 && c.isGone("a")
			})
		},
		then: func(c *client) {
			c.await("the removal", func() bool {
				tasks := c.list()
				return !tasks["a"].Exists() && !tasks["b"].Exists()
			})
			c.learn(granted, remove, expiring...)
			c.await("the sweep", c.hasNoTrash)
		},
		wrapUp: func(c *client) {
			c.try(nil, "config", "keep_for", "off")
			c.ask(stop, []string{"d"}, "cancel", "d")
		},
	}
}

// isGone looks without a command, which would start a pass of its own.
func (c *client) isGone(id string) bool {
	found, err := filepath.Glob(filepath.Join(c.Root, "tasks", "*", "*", id))
	must(c.t, err)
	return len(found) == 0
}

func (c *client) hasNoTrash() bool {
	found, err := filepath.Glob(filepath.Join(c.Root, "tmp", "*"))
	must(c.t, err)
	return len(found) == 0
}

// It is not among the stories because each telling waits out the time that a finished task is
// kept at the least, and because a pass that fails is only tried again after a minute.
func TestRetentionIsTakenUpAfterAKill(t *testing.T) {
	begin(t)
	var faults []fault
	for _, p := range trace(t, retain()) {
		if p.verb == engine.RoleRetention {
			faults = append(faults, fault{p, kill})
		}
	}
	if len(faults) == 0 {
		t.Fatal("retention has no points")
	}
	for _, f := range sample(faults, 1) {
		t.Run(f.String(), func(t *testing.T) {
			t.Parallel()
			if !strike(t, retain(), f) {
				t.Skip("the point did not come up again")
			}
		})
	}
}
