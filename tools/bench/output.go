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

// floodCommand is a command that writes lines about as fast as a pipe takes them, and how much.
func floodCommand(r *runner) (command, size string) {
	lines := linesFile(r, scaled(1_000_000), strings.Repeat("x", 99))
	return fmt.Sprintf("for i in $(seq 10); do cat %s; done", textutil.SingleQuote(lines)), fmt.Sprintf("%g GB", float64(scaled(10))/10)
}

func captureGroup(r *runner, bin string) []row {
	root := newRoot(r, bin)
	flood, size := floodCommand(r)
	file := filepath.Join(r.scratch(), "log")
	captured := func(limit string) trial {
		return func() time.Duration {
			took := r.run(root, bin, "run", "--id", "flood", "--max-output", limit, "--wait", "--json", "-c", flood)
			r.run(root, bin, "rm", "flood")
			return took
		}
	}
	cat := rival{"`cmd \\| cat >file`", func() time.Duration {
		defer os.Remove(file)
		return r.run(tool{}, "sh", "-c", flood+" | cat >"+textutil.SingleQuote(file))
	}}
	limit := fmt.Sprintf("%dMiB", scaled(256)) // the default, in proportion to the flood
	return []row{
		timed("capturing "+size+", cap of "+limit, 5, captured(limit), cat),
		timed("capturing "+size+", no cap", 5, captured("0"), cat),
	}
}

func outputGroup(r *runner, bin string) []row {
	root := newRoot(r, bin)
	flood, size := floodCommand(r)
	r.run(root, bin, "run", "--id", "empty", "-c", "echo ready; exec sleep 3600")
	r.run(root, bin, "run", "--id", "full", "-c", flood+"; echo ready; exec sleep 3600")
	r.run(root, bin, "wait", "full", "--until-output", "ready")
	tail := func(id string) trial { return r.timing(root, bin, "output", id, "--tail", "10") }
	supervisor := func(id string) string { return r.read(root, bin, "status", id, "--field", "supervisor_pid") }

	rows := []row{timed("`output --tail 10`, full log", samples(), tail("full"), rival{"empty log", tail("empty")})}
	rows = append(rows, idleRows(r, "an idle supervisor", supervisor("empty"))...)
	return append(rows, idleRows(r, "an idle supervisor, after "+size, supervisor("full"))...)
}

func idleRows(r *runner, work, pid string) []row {
	spell := time.Duration(scaled(10)) * time.Second
	switches := func() int { return sumOf(r, "/proc/"+pid+"/task/*/status", "voluntary_ctxt_switches:") }
	wakeUps := func() figure {
		before := switches()
		time.Sleep(spell)
		n := switches() - before
		return figure{float64(n), fmt.Sprint(n)}
	}
	memory := func() figure {
		mib := float64(sumOf(r, "/proc/"+pid+"/status", "RssAnon:")) / 1024
		return figure{mib, fmt.Sprintf("%.2f MiB", mib)}
	}
	return []row{
		{work: fmt.Sprintf("%s: wake-ups in %g s", work, spell.Seconds()), runs: 1, measure: wakeUps},
		{work: work + ": anonymous memory", runs: 1, measure: memory},
	}
}

// sumOf adds up one field of some status files.
func sumOf(r *runner, pattern, field string) (sum int) {
	paths, err := filepath.Glob(pattern)
	r.check(err)
	for _, path := range paths {
		status, err := os.ReadFile(path)
		r.check(err)
		_, rest, _ := strings.Cut(string(status), "\n"+field)
		var n int
		_, err = fmt.Sscan(rest, &n)
		r.check(err)
		sum += n
	}
	return sum
}

// timestampsGroup measures what dating output costs, beside a commit that does not. It goes by the
// supervisor's CPU time, which other load disturbs far less than it does the clock.
func timestampsGroup(r *runner, bin string) []row {
	flood, size := floodCommand(r)
	lines := scaled(200_000)
	lineByLine := fmt.Sprintf("i=0; while [ $i -lt %d ]; do echo line $i; i=$((i+1)); done", lines)
	return []row{
		timed("a supervisor's CPU for "+size, 9, supervisorCPU(r, bin, flood)),
		timed("a supervisor's CPU for "+count(lines)+" writes of a line", 9, supervisorCPU(r, bin, lineByLine)),
		timed("a supervisor's CPU to start a task that prints nothing", 3*samples(), supervisorCPU(r, bin, ":")),
	}
}

// supervisorCPU runs a shell line as a task, which then reads how long its parent has run.
func supervisorCPU(r *runner, bin, line string) trial {
	report := filepath.Join(r.scratch(), "schedstat")
	return func() (used time.Duration) {
		root := newRoot(r, bin) // a new one, or the supervisor might have run earlier tasks
		r.run(root, bin, "run", "--id", "timed", "--wait", "--json", "-c", line+"; cat /proc/$PPID/task/*/schedstat >"+textutil.SingleQuote(report))
		r.run(root, bin, "rm", "timed")
		threads, err := os.ReadFile(report)
		r.check(err)
		for thread := range strings.Lines(string(threads)) {
			nanoseconds, err := strconv.ParseInt(strings.Fields(thread)[0], 10, 64)
			r.check(err)
			used += time.Duration(nanoseconds)
		}
		return used
	}
}

// grepGroup measures output --grep beside grep -E on the log's file, both by CPU time.
func grepGroup(r *runner, bin string) (rows []row) {
	root := newRoot(r, bin)
	size := scaled(256)
	for _, log := range []struct{ id, level string }{{"plain", "INFO"}, {"coloured", "\x1b[32mINFO\x1b[0m"}} {
		write := fmt.Sprintf("for i in $(seq %d); do cat %s; done", size, textutil.SingleQuote(r.file(trainingLog(log.level))))
		r.run(root, bin, "run", "--id", log.id, "--max-output", "0", "--wait", "--json", "-c", write)
		file := r.read(root, bin, "status", log.id, "--field", "dir") + "/output.log"
		for _, search := range [][]string{{"Killed"}, {"CUDA|Killed"}, {"out of memory|error"}, {"cuda|killed", "-i"}, {"[A-Z][a-z]{4,}$"}} {
			typed := strings.Join(append([]string{"'" + search[0] + "'"}, search[1:]...), " ")
			work := fmt.Sprintf("`--grep %s`, %d MiB %s: CPU", strings.ReplaceAll(typed, "|", `\|`), size, log.id)
			grep := rival{"`grep -E`", cpuTime(r, tool{}, append([]string{"grep", file, "-E", "-e"}, search...)...)}
			searching := timed(work, 5, cpuTime(r, root, append([]string{bin, "output", log.id, "--grep"}, search...)...), grep)
			searching.repeat = true // an earlier commit may have no --grep
			rows = append(rows, searching)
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

// cpuTime is a trial of the CPU time of one command, which must succeed.
func cpuTime(r *runner, t tool, args ...string) trial {
	return func() time.Duration {
		cmd := t.command(r.ctx, args...)
		cmd.Stdout = io.Discard // a pipe: grep stops at the first match if it writes to /dev/null
		if err := cmd.Run(); err != nil {
			r.check(commandError(args, err))
			return 0
		}
		return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	}
}
