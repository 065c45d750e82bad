package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"tasks/taskfs/textutil"
)

// flood is a command that writes lines about as fast as a pipe takes them, and how much.
func (b *bench) flood() (command, size string) {
	lines := b.jobs(1_000_000/b.shrink, strings.Repeat("x", 99))
	return fmt.Sprintf("for i in $(seq 10); do cat %s; done", textutil.SingleQuote(lines)), fmt.Sprintf("%g GB", 1/float64(b.shrink))
}

func (b *bench) capture(bin string) []row {
	root := b.root(bin)
	flood, size := b.flood()
	file := filepath.Join(b.scratch(), "log")
	captured := func(limit string) trial {
		return func() time.Duration {
			took := b.run(root, bin, "run", "--id", "flood", "--max-output", limit, "--wait", "--json", "-c", flood)
			b.run(root, bin, "rm", "flood")
			return took
		}
	}
	cat := rival{"`cmd \\| cat >file`", func() time.Duration {
		defer os.Remove(file)
		return b.run(tool{}, "sh", "-c", flood+" | cat >"+textutil.SingleQuote(file))
	}}
	limit := fmt.Sprintf("%dMiB", 256/b.shrink) // the default, in proportion to the flood
	return []row{
		timed("capturing "+size+", cap of "+limit, 5, captured(limit), cat),
		timed("capturing "+size+", no cap", 5, captured("0"), cat),
	}
}

func (b *bench) output(bin string) []row {
	root := b.root(bin)
	flood, size := b.flood()
	b.run(root, bin, "run", "--id", "empty", "-c", "echo ready; exec sleep 3600")
	b.run(root, bin, "run", "--id", "full", "-c", flood+"; echo ready; exec sleep 3600")
	b.run(root, bin, "wait", "full", "--until-output", "ready")
	tail := func(id string) trial { return b.timing(root, bin, "output", id, "--tail", "10") }
	supervisor := func(id string) string { return b.read(root, bin, "status", id, "--field", "supervisor_pid") }

	rows := []row{timed("`output --tail 10`, full log", b.samples, tail("full"), rival{"empty log", tail("empty")})}
	rows = append(rows, b.idle("an idle supervisor", supervisor("empty"))...)
	return append(rows, b.idle("an idle supervisor, after "+size, supervisor("full"))...)
}

func (b *bench) idle(work, pid string) []row {
	spell := 10 * time.Second / time.Duration(b.shrink)
	switches := func() int { return b.sumOf("/proc/"+pid+"/task/*/status", "voluntary_ctxt_switches:") }
	wakeUps := func() figure {
		before := switches()
		time.Sleep(spell)
		n := switches() - before
		return figure{float64(n), fmt.Sprint(n)}
	}
	memory := func() figure {
		mib := float64(b.sumOf("/proc/"+pid+"/status", "RssAnon:")) / 1024
		return figure{mib, fmt.Sprintf("%.2f MiB", mib)}
	}
	return []row{
		{work: fmt.Sprintf("%s: wake-ups in %g s", work, spell.Seconds()), runs: 1, measure: wakeUps},
		{work: work + ": anonymous memory", runs: 1, measure: memory},
	}
}

// sumOf adds up one field of some status files.
func (b *bench) sumOf(pattern, field string) (sum int) {
	paths, err := filepath.Glob(pattern)
	b.check(err)
	for _, path := range paths {
		status, err := os.ReadFile(path)
		b.check(err)
		_, rest, _ := strings.Cut(string(status), "\n"+field)
		var n int
		_, err = fmt.Sscan(rest, &n)
		b.check(err)
		sum += n
	}
	return sum
}
