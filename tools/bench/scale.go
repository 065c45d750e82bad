package main

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// history compares a root of many finished and queued tasks with a small one.
func (b *bench) history(bin string) (rows []row) {
	small := b.root(bin)
	large := b.root(bin)
	fill := func(root tool, batches, size int) {
		for range batches {
			b.run(root, bin, "run", "--queue", "two", "--batch", b.jobs(size, "true"), "--wait")
		}
		b.run(root, bin, "run", "--id", "old", "--wait", "true")
	}
	n := 10_000 / b.shrink
	fill(small, 1, 49)
	fill(large, 10, n)
	b.run(large, bin, "run", "--queue", "one", "sleep", "3600")
	b.run(large, bin, "run", "--queue", "one", "--batch", b.jobs(n, "true"))
	for _, args := range [][]string{{"ls"}, {"status", "old"}, {"wait", "old"}, {"run", "--", "true"}} {
		command := append([]string{bin}, args...)
		work := fmt.Sprintf("`%s`, %s finished and %s queued", args[0], count(10*n), count(n))
		rows = append(rows, timed(work, b.samples, b.timing(large, command...), rival{"50 finished", b.timing(small, command...)}))
	}
	return rows
}

// selecting lists the same ten tasks from under many others that share nothing with them, and
// from a root that has no others.
func (b *bench) selecting(bin string) (rows []row) {
	small := b.root(bin)
	large := b.root(bin)
	for _, root := range []tool{small, large} {
		b.run(root, bin, "run", "--queue", "few", "--group", "few", "--meta", "k=few", "--batch", b.jobs(10, "true"), "--wait")
	}
	n := 10_000 / b.shrink
	b.run(large, bin, "queue", "pause", "two")
	for range 10 {
		b.run(large, bin, "run", "--queue", "two", "--group", "many", "--meta", "k=many", "--batch", b.jobs(n, "true"))
		b.run(large, bin, "cancel", "--all")
	}
	for _, flags := range []string{"--status completed", "--queue few", "--meta k=few", "--group few"} {
		command := append([]string{bin, "ls"}, strings.Fields(flags)...)
		work := fmt.Sprintf("`ls %s`, 10 of %s", flags, count(10*n+10))
		rows = append(rows, timed(work, b.samples, b.timing(large, command...), rival{"10 of 10", b.timing(small, command...)}))
	}
	return rows
}

func (b *bench) manyRunning(bin string) []row {
	n := 500 / b.shrink
	idle := b.root(bin)
	busy := b.root(bin)
	for _, root := range []tool{idle, busy} {
		b.run(root, bin, "run", "--id", "old", "--wait", "true")
	}
	b.run(busy, bin, "queue", "set", "wide", "--slots", strconv.Itoa(n))
	b.run(busy, bin, "run", "--queue", "wide", "--batch", b.jobs(n, "exec sleep 3600"))
	b.run(busy, bin, "ls") // it waits until they have all started
	status := func(root tool) trial { return b.timing(root, bin, "status", "old") }
	return []row{timed("`status`, "+count(n)+" running", b.samples, status(busy), rival{"none running", status(idle)})}
}

// settleTogether stops many running tasks at once, in steps. Each task should take as long at every size.
func (b *bench) settleTogether(bin string) (rows []row) {
	cancelAll := func(n int) trial {
		return func() time.Duration {
			root := b.root(bin)
			b.run(root, bin, "queue", "set", "wide", "--slots", strconv.Itoa(n))
			b.run(root, bin, "run", "--queue", "wide", "--batch", b.jobs(n, "exec sleep 3600"))
			b.run(root, bin, "ls") // it waits until they have all started
			return b.run(root, bin, "cancel", "--all") / time.Duration(n)
		}
	}
	few := 100 / b.shrink
	for _, n := range []int{5 * few, 10 * few, 20 * few} {
		work := "`cancel --all`, a task of " + count(n) + " running"
		r := timed(work, 3, cancelAll(n), rival{"of " + count(few), cancelAll(few)})
		r.repeat = true // the first release would stall the machine
		rows = append(rows, r)
	}
	return rows
}
