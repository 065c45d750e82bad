package main

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"tasks/taskfs/textutil"
)

// timestamps measures what dating output costs, beside a commit that does not. It goes by the
// supervisor's CPU time, which other load disturbs far less than it does the clock.
func (b *bench) timestamps(bin string) []row {
	flood, size := b.flood()
	lines := 200_000 / b.shrink
	lineByLine := fmt.Sprintf("i=0; while [ $i -lt %d ]; do echo line $i; i=$((i+1)); done", lines)
	return []row{
		timed("a supervisor's CPU for "+size, 9, b.supervisorCPU(bin, flood)),
		timed("a supervisor's CPU for "+count(lines)+" writes of a line", 9, b.supervisorCPU(bin, lineByLine)),
		timed("a supervisor's CPU to start a task that prints nothing", 3*b.samples, b.supervisorCPU(bin, ":")),
	}
}

// supervisorCPU runs a shell line as a task, which then reads how long its parent has run.
func (b *bench) supervisorCPU(bin, line string) trial {
	report := filepath.Join(b.scratch(), "schedstat")
	return func() (used time.Duration) {
		root := b.root(bin) // a new one, or the supervisor might have run earlier tasks
		b.run(root, bin, "run", "--id", "timed", "--wait", "--json", "-c", line+"; cat /proc/$PPID/task/*/schedstat >"+textutil.SingleQuote(report))
		b.run(root, bin, "rm", "timed")
		threads, err := os.ReadFile(report)
		b.check(err)
		for thread := range strings.Lines(string(threads)) {
			nanoseconds, err := strconv.ParseInt(strings.Fields(thread)[0], 10, 64)
			b.check(err)
			used += time.Duration(nanoseconds)
		}
		return used
	}
}

// grep measures output --grep beside grep -E on the log's file, both by CPU time.
func (b *bench) grep(bin string) (rows []row) {
	root := b.root(bin)
	size := 256 / b.shrink
	for _, log := range []struct{ id, level string }{{"plain", "INFO"}, {"coloured", "\x1b[32mINFO\x1b[0m"}} {
		write := fmt.Sprintf("for i in $(seq %d); do cat %s; done", size, textutil.SingleQuote(b.file(trainingLog(log.level))))
		b.run(root, bin, "run", "--id", log.id, "--max-output", "0", "--wait", "--json", "-c", write)
		file := b.read(root, bin, "status", log.id, "--field", "dir") + "/output.log"
		for _, search := range [][]string{{"Killed"}, {"CUDA|Killed"}, {"out of memory|error"}, {"cuda|killed", "-i"}, {"[A-Z][a-z]{4,}$"}} {
			typed := strings.Join(append([]string{"'" + search[0] + "'"}, search[1:]...), " ")
			work := fmt.Sprintf("`--grep %s`, %d MiB %s: CPU", strings.ReplaceAll(typed, "|", `\|`), size, log.id)
			grep := rival{"`grep -E`", b.cpu(tool{}, append([]string{"grep", file, "-E", "-e"}, search...)...)}
			r := timed(work, 5, b.cpu(root, append([]string{bin, "output", log.id, "--grep"}, search...)...), grep)
			r.repeat = true // an earlier commit may have no --grep
			rows = append(rows, r)
		}
	}
	return rows
}

// trainingLog is a MiB of lines that differ, with one failure at the end.
func trainingLog(level string) string {
	r := rand.New(rand.NewPCG(1, 1))
	events := []string{"Loaded shard from cache", "Computed gradients for layer", "Checkpoint written to storage", "Evaluating on held-out set"}
	var log strings.Builder
	for step := 0; log.Len() < 1<<20; step++ {
		fmt.Fprintf(&log, "%s step=%d loss=%.5f lr=%.2e %s %d\n", level, step, r.Float64(), r.Float64()/1000, events[r.IntN(len(events))], r.IntN(1000))
	}
	return log.String() + "RuntimeError: CUDA out of memory\nKilled\n"
}

// cpu is a trial of the CPU time of one command, which must succeed.
func (b *bench) cpu(t tool, args ...string) trial {
	return func() time.Duration {
		cmd := t.command(b.ctx, args...)
		cmd.Stdout = io.Discard // a pipe: grep stops at the first match if it writes to /dev/null
		if err := cmd.Run(); err != nil {
			b.check(fmt.Errorf("%s: %w", strings.Join(args, " "), err))
			return 0
		}
		return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	}
}
