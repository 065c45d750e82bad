package model

import (
	"context"
	"os"
	"slices"
	"strings"
	"time"

	"tasks/taskfs/textutil"
	"tasks/tools/e2e/harness"
)

// answer is how a command went, and when it began.
type answer struct {
	harness.Outcome
	began int64
}

// invocation is a command to run for an owner. It must exit with one of the codes.
type invocation struct {
	from         *submitter
	owner, stdin string
	codes        []int
	args         []string
	meddle       func(context.Context, *os.Process) // if set, it is called once the command has started
}

// call runs a command from any of the lasting contexts.
func (c client) call(owner string, codes []int, args ...string) answer {
	return c.invoke(invocation{from: pick(c, c.cast.all()...), owner: owner, codes: codes, args: args})
}

// invoke runs a command, and may kill it. Its code is -1 if nothing is known of what it did.
func (c client) invoke(in invocation) answer {
	ctx, cancel := harness.WithRunningTime(context.Background(), harness.Timeout+*longestFreeze)
	defer cancel()
	doomed := !c.calm && in.meddle == nil && c.oneIn(5)
	if doomed {
		fuse := time.Duration(c.Int64N(int64(longestFuse)))
		time.AfterFunc(fuse, cancel)
	}
	thawed := c.longFreezes.ended
	c.mu.Unlock()
	a := answer{began: c.clock.Add(1)}
	a.Outcome = c.execute(ctx, in)
	c.mu.Lock()
	metFrozenLock := c.longFreezes.begun > thawed
	switch {
	case a.Code == -1 && doomed:
	case a.Code == 74 && metFrozenLock:
		a.Outcome = harness.Outcome{Code: -1}
	case !slices.Contains(in.codes, a.Code) || hasUnexpectedWarning(a.Stderr) && !metFrozenLock:
		c.t.Errorf("tasks %s, from %v: exit code %d\n%s%s", textutil.ShellLine(in.args), in.from.surroundings, a.Code, a.Stdout, a.Stderr)
	}
	return a
}

// hasUnexpectedWarning allows a caller in a sandbox to leave a lost task to the host.
func hasUnexpectedWarning(stderr string) bool {
	return slices.ContainsFunc(strings.Split(stderr, "\n"), func(line string) bool {
		return strings.Contains(line, "warning") && !strings.Contains(line, "cannot be seen from this sandbox")
	})
}

func (m *model) execute(ctx context.Context, in invocation) harness.Outcome {
	cmd := in.from.command(ctx, m.world, append([]string{harness.Bin, "--json", "--owner", in.owner}, in.args...)...)
	var stdout, stderr strings.Builder
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(in.stdin), &stdout, &stderr
	if err := cmd.Start(); err != nil {
		return harness.Outcome{Code: -1, Stderr: err.Error()}
	}
	if in.meddle != nil {
		in.meddle(ctx, cmd.Process)
	}
	_ = cmd.Wait() // the exit code tells
	code := cmd.ProcessState.ExitCode()
	if code == -1 {
		m.callersKilled.Add(1)
		m.total.callersKilled.Add(1)
	}
	return harness.Outcome{Stdout: stdout.String(), Stderr: stderr.String(), Code: code}
}
