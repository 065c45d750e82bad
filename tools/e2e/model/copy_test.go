package model

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"tasks/tools/e2e/harness"
)

// backUp copies the root while it is in use, and reads the copy. That must change no active
// task there and start nothing. Any harm to the original is for the audit to find.
func (c client) backUp(j *job) {
	c.mu.Unlock()
	defer c.mu.Lock()
	backup := filepath.Join(c.world.Dir, fmt.Sprintf("copy-%d-%d", c.round, c.clock.Add(1)))
	// Files come and go under cp, so it may complain, and the copy may be torn.
	copying := harness.Finish(exec.Command("cp", "-a", c.world.Root, backup))
	if copying.Code != 0 && copying.Code != 1 {
		c.t.Errorf("cp: %+v", copying)
		return
	}
	before := activeRecords(backup)
	read := func(codes []int, args ...string) harness.Outcome {
		outcome := c.world.Try(append([]string{"--dir", backup, "--owner", j.owner, "--json"}, args...)...)
		if !slices.Contains(codes, outcome.Code) {
			c.t.Errorf("%s on a copy: %+v", args[0], outcome)
		}
		return outcome
	}
	listing := read([]int{0}, "ls", "--all-owners", "--active")
	if listing.Field("total").Int() > 0 && !strings.Contains(strings.ReplaceAll(listing.Stderr, backup, ""), "copy") {
		c.t.Errorf("ls does not say that it shows a copy: %+v", listing)
	}
	read([]int{0, 66, 74}, "status", j.id)
	read([]int{0, 1}, "doctor")
	after := activeRecords(backup)
	for _, path := range slices.Sorted(maps.Keys(before)) {
		if after[path] != before[path] {
			c.t.Errorf("reading a copy changed %s\nfrom %s\nto %s", path, before[path], after[path])
		}
	}
	for _, p := range c.world.Processes() {
		if args := harness.CommandLine(p); strings.Contains(args, backup+"\x00") {
			c.t.Errorf("reading a copy started %q", args)
		}
	}
	if err := os.RemoveAll(backup); err != nil {
		c.t.Error(err)
	}
	c.total.copies.Add(1)
}

// activeRecords reads, by path, the records of a root's queued and running tasks.
func activeRecords(root string) map[string]string {
	paths, err := filepath.Glob(filepath.Join(root, "tasks", "*", "*", "*", "task.json"))
	must(err)
	records := map[string]string{}
	for _, path := range paths {
		record, err := os.ReadFile(path)
		if status := gjson.GetBytes(record, "status").Str; err == nil && (status == "queued" || status == "running") {
			records[path] = string(record)
		}
	}
	return records
}
