package crash

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"tasks/exec/engine"

	"github.com/tidwall/gjson"
)

// span is how often something may have happened, as far as the client knows.
type span struct{ least, most int }

func (s span) allows(n int) bool { return s.least <= n && n <= s.most }

func (c *client) span(r request, name string) (s span) {
	for _, f := range c.facts {
		if f.request != r || f.task != name {
			continue
		}
		switch f.stage {
		case asked:
			s.most++
		case granted:
			s.least++
		case refused:
			s.most--
		}
	}
	return s
}

// audit holds a root that has come to rest to all that the client was told, and to the
// ledger. The world's own closing check adds doctor.
func (c *client) audit(s story) {
	c.checkNoSecret() // before another command can tidy up
	tasks := c.list()
	var names []string
	for _, f := range c.facts {
		names = append(names, f.task)
		if t, exists := tasks[f.task]; f.stage == shown && !exists && c.span(remove, f.task).most == 0 {
			c.t.Errorf("%s was shown, and is gone", f.task)
		} else if exists && f.outcome != "" && f.outcome != outcomeOf(t) {
			c.t.Errorf("%s was shown as %s, and is now %s", f.task, f.outcome, outcomeOf(t))
		}
	}
	slices.Sort(names)
	launched := 0
	for _, name := range slices.Compact(names) {
		t, exists := tasks[name]
		c.checkExistence(name, exists)
		if exists {
			c.checkOutcome(name, t)
			c.checkMessages(name, t)
		}
		if len(c.entries("start", name)) > 0 || t.Get("result.error.code").Str == "worker_lost" {
			launched++
		}
	}
	if !c.interrupted && launched > c.referee.launches {
		c.t.Errorf("a task that provably never started was called lost, and not queued again")
	}
	if made := slices.DeleteFunc(slices.Clone(s.batch), func(id string) bool { return !tasks[id].Exists() }); len(made) > 0 && len(made) < len(s.batch) {
		c.t.Errorf("of the batch %v only %v exist", s.batch, made)
	}
}

func (c *client) checkExistence(name string, exists bool) {
	admitted, removed, starts := c.span(admit, name), c.span(remove, name), len(c.entries("start", name))
	switch {
	case starts > 1 || len(c.entries("hook", name)) > 1:
		c.t.Errorf("%s, or its hook, ran twice:\n%s", name, c.readLedger())
	case exists && admitted.most == 0:
		c.t.Errorf("%s was refused, but exists", name)
	case exists && removed.least > 0:
		c.t.Errorf("%s was removed, but exists", name)
	case !exists && removed.most == 0 && admitted.least > 0:
		c.t.Errorf("%s was acknowledged, but is gone", name)
	case !exists && removed.most == 0 && starts > 0:
		c.t.Errorf("%s ran, but has no record", name)
	}
}

// checkOutcome asks for the evidence behind a task's status.
func (c *client) checkOutcome(name string, t gjson.Result) {
	code, stopped, fault := t.Get("result.error.code").Str, c.span(stop, name), c.referee.fault
	started, ended := len(c.entries("start", name)) > 0, len(c.entries("end", name)) > 0
	inSupervisor := fault.verb == engine.RoleSupervisor
	var honest bool
	switch code {
	case "exit_status":
		honest = ended && t.Get("result.exit_code").Int() == jobExitCode
		c.checkOutput(t)
	case "shutdown":
		honest = stopped.most > 0 && t.Get("result.shutdown_origin").Str == "targeted"
	case "worker_lost":
		honest = c.interrupted || inSupervisor && fault.mishap == kill
	case "start_failed":
		honest = !started && inSupervisor && fault.mishap != kill
	case "dependency_failed":
		honest = !started
	}
	if !honest || stopped.least > 0 && code != "shutdown" {
		c.t.Errorf("%s (stops %v) is %s: %s\nledger:\n%s", name, stopped, t.Get("status"), t.Get("result"), c.readLedger())
	}
}

// checkOutput wants every byte either kept or stated to be missing.
func (c *client) checkOutput(t gjson.Result) {
	if len(t.Get("result.output").Str) == jobOutputBytes {
		return
	}
	out := c.Tasks(c.t, "output", t.Get("task_id").Str, "--json")
	if len(out.Field("output").Str)+int(out.Field("dropped_bytes").Int()) != jobOutputBytes {
		c.t.Errorf("output is missing, and that is not stated: %s", out.Stdout)
	}
}

func (c *client) checkMessages(name string, t gjson.Result) {
	sent, taken := c.span(send, name), c.span(take, name)
	unread := span{sent.least - taken.most, sent.most - taken.least}
	if n := int(t.Get("result.undelivered_messages").Int()); !unread.allows(n) {
		c.t.Errorf("%s left %d messages unread, of %v sent and %v taken", name, n, sent, taken)
	}
}

func (c *client) checkNoSecret() {
	_ = filepath.WalkDir(c.Root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if data, _ := os.ReadFile(path); bytes.Contains(data, []byte(secret)) {
				c.t.Errorf("the inherited environment is still in %s", path)
			}
		}
		return nil
	})
}
