package crash

import (
	"strconv"

	"tasks/exec/proc"
)

// service has the first attempt of a die, and its second become ready. Then b is cancelled
// between attempts. Only the second attempt of a is the job, so the audit counts its starts.
func service() story {
	const firstThenJob = `first="${TASKS_DIR%%/disk/*}/first"; ` +
		`if [ $TASKS_ATTEMPT = 1 ]; then echo $$ >"$first"; echo "first a $$" ` + ledger + `; ` + awaitGate + `exit 1; fi; ` +
		`read -r pid <"$first"; if kill -0 "$pid" 2>/dev/null; then echo "overlap a" ` + ledger + `; fi; ` + job
	cancelB := func(c *client) {
		c.learn(asked, stop, "b")
		// It succeeds, and stops nothing, if the fault has already killed the supervisor of b.
		if c.try(nil, "cancel", "--if-active", "b", "--json").Field("cancelled").Bool() {
			c.learn(granted, stop, "b")
		}
	}
	return story{
		name: "service",
		setUp: func(c *client) {
			c.ask(admit, []string{"b"}, "run", "--id", "b", "--restart", "always", "--backoff", "1h", "-c", jobStart)
			c.await("the pause of b", func() bool { return c.list()["b"].Get("last_attempt").Exists() })
			c.ask(admit, []string{"a"}, "run", "--id", "a", "--restart", "on-failure", "--retries", "1", "--backoff", "0", "--ready-cmd", "true", "-c", firstThenJob)
			c.await("the readiness of a", func() bool { return len(c.entries("first", "a")) > 0 && c.list()["a"].Get("ready").Bool() })
		},
		act: func(c *client) {
			pid, err := strconv.Atoi(c.entries("first", "a")[0])
			must(c.t, err)
			first, err := proc.Identify(pid)
			must(c.t, err)
			_, err = c.gate.WriteString("\n")
			must(c.t, err)
			c.await("the end of the first attempt", func() bool { return !proc.Alive(first) })
			c.await("the readiness of the second", func() bool {
				_, struck := c.referee.struck()
				return struck || c.try(nil, "status", "a", "--field", "[attempt,ready]").ID() == "[2,true]"
			})
			cancelB(c)
		},
		then: func(c *client) {
			if a := c.list()["a"]; a.Get("ready").Bool() && a.Get("attempt").Int() == 1 {
				c.t.Errorf("an attempt that has died is ready: %s", a)
			}
		},
		wrapUp: func(c *client) {
			if outcomeOf(c.list()["b"]) == "" {
				cancelB(c)
			}
			if len(c.entries("overlap", "a")) > 0 || len(c.entries("first", "a")) > 1 {
				c.t.Errorf("a ran twice:\n%s", c.readLedger())
			}
		},
	}
}
