package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// historyGroup compares a root of many finished and queued tasks with a small one.
func historyGroup(r *runner, bin string) (rows []row) {
	small := newRoot(r, bin)
	large := newRoot(r, bin)
	fill := func(root tool, batches, size int) {
		for range batches {
			r.run(root, bin, "run", "--queue", "two", "--batch", linesFile(r, size, "true"), "--wait")
		}
		r.run(root, bin, "run", "--id", "old", "--wait", "true")
	}
	n := scaled(10_000)
	fill(small, 1, 49)
	fill(large, 10, n)
	r.run(large, bin, "run", "--queue", "one", "sleep", "3600")
	r.run(large, bin, "run", "--queue", "one", "--batch", linesFile(r, n, "true"))
	for _, args := range [][]string{{"ls"}, {"status", "old"}, {"wait", "old"}, {"run", "--", "true"}} {
		command := append([]string{bin}, args...)
		work := fmt.Sprintf("`%s`, %s finished and %s queued", args[0], count(10*n), count(n))
		rows = append(rows, timed(work, samples(), r.timing(large, command...), rival{"50 finished", r.timing(small, command...)}))
	}
	return rows
}

// selectGroup lists the same ten tasks from under many others that share nothing with them, and
// from a root that has no others.
func selectGroup(r *runner, bin string) (rows []row) {
	small := newRoot(r, bin)
	large := newRoot(r, bin)
	for _, root := range []tool{small, large} {
		r.run(root, bin, "run", "--queue", "few", "--group", "few", "--meta", "k=few", "--batch", linesFile(r, 10, "true"), "--wait")
	}
	n := scaled(10_000)
	r.run(large, bin, "queue", "pause", "two")
	for range 10 {
		r.run(large, bin, "run", "--queue", "two", "--group", "many", "--meta", "k=many", "--batch", linesFile(r, n, "true"))
		r.run(large, bin, "cancel", "--all")
	}
	for _, flags := range []string{"--status completed", "--queue few", "--meta k=few", "--group few"} {
		command := append([]string{bin, "ls"}, strings.Fields(flags)...)
		work := fmt.Sprintf("`ls %s`, 10 of %s", flags, count(10*n+10))
		rows = append(rows, timed(work, samples(), r.timing(large, command...), rival{"10 of 10", r.timing(small, command...)}))
	}
	return rows
}

func runningGroup(r *runner, bin string) []row {
	n := scaled(500)
	idle := newRoot(r, bin)
	busy := newRoot(r, bin)
	for _, root := range []tool{idle, busy} {
		r.run(root, bin, "run", "--id", "old", "--wait", "true")
	}
	r.run(busy, bin, "queue", "set", "wide", "--slots", strconv.Itoa(n))
	r.run(busy, bin, "run", "--queue", "wide", "--batch", linesFile(r, n, "exec sleep 3600"))
	r.run(busy, bin, "ls") // it waits until they have all started
	status := func(root tool) trial { return r.timing(root, bin, "status", "old") }
	return []row{timed("`status`, "+count(n)+" running", samples(), status(busy), rival{"none running", status(idle)})}
}

// settleGroup stops many running tasks at once, in steps. Each task should take as long at every size.
func settleGroup(r *runner, bin string) (rows []row) {
	cancelAll := func(n int) trial {
		return func() time.Duration {
			root := newRoot(r, bin)
			r.run(root, bin, "queue", "set", "wide", "--slots", strconv.Itoa(n))
			r.run(root, bin, "run", "--queue", "wide", "--batch", linesFile(r, n, "exec sleep 3600"))
			r.run(root, bin, "ls") // it waits until they have all started
			return r.run(root, bin, "cancel", "--all") / time.Duration(n)
		}
	}
	few := scaled(100)
	for _, n := range []int{5 * few, 10 * few, 20 * few} {
		work := "`cancel --all`, a task of " + count(n) + " running"
		step := timed(work, 3, cancelAll(n), rival{"of " + count(few), cancelAll(few)})
		step.repeat = true // the first release would stall the machine
		rows = append(rows, step)
	}
	return rows
}

// bulkSize is how many tasks a row of work in bulk has.
const bulkSize = 100_000

// admitGroup times one batch into a paused queue.
func admitGroup(r *runner, bin string) []row {
	n := scaled(bulkSize)
	jobs := linesFile(r, n, "true")
	admit := func() cost { return contended(r, pausedRoot(r, bin), bin, "run", "--queue", "two", "--batch", jobs) }
	return costRows("admit "+count(n), 1, admit)
}

// listGroup prints every task of a large root, in each form.
func listGroup(r *runner, bin string) (rows []row) {
	n := scaled(bulkSize)
	root := queuedRoot(r, bin, n)
	for _, command := range []string{"ls --all", "ls --all --json", "ls --all -q"} {
		work := fmt.Sprintf("`%s` of %s", command, count(n))
		args := strings.Fields(command)
		rows = append(rows, costRows(work, 5, func() cost {
			contended(r, root, bin, args...) // whichever root was made first may have left the cache
			return contended(r, root, bin, args...)
		})...)
	}
	firstRow := r.timing(root, "sh", "-c", `"$0" ls --all | head -n 2`, bin) // the closed pipe ends ls
	return append(rows, timed("`ls --all` of "+count(n)+", to its first row", 3, firstRow))
}

// sweepGroup cancels a long queue, and then prunes what that leaves.
func sweepGroup(r *runner, bin string) []row {
	n := scaled(bulkSize)
	root := queuedRoot(r, bin, n)
	cancel := costRows("`cancel --all` of "+count(n), 1, func() cost { return contended(r, root, bin, "cancel", "--all") })
	prune := costRows("`prune` of "+count(n), 1, func() cost { return contended(r, root, bin, "prune", "--older-than", "0") })
	return append(cancel, prune...)
}

// removeGroup removes one task while the file system has much else to write.
func removeGroup(r *runner, bin string) []row {
	const runs = 5
	megabytes := scaled(1000)
	root := newRoot(r, bin)
	remove := func(unwritten int) cost {
		r.run(root, bin, "run", "--id", "old", "--wait", "true")
		r.flush()
		path := unwrittenFile(r, unwritten)
		stop := keepSubmitting(r, root, bin)
		took := r.run(root, bin, "rm", "old")
		worst, err := stop()
		r.check(err)
		r.check(os.Remove(path))
		return cost{time: took, worstWait: worst}
	}
	rowOf := func(work string, part func(cost) time.Duration) row {
		beside := func(unwritten int) trial { return func() time.Duration { return part(remove(unwritten)) } }
		return timed(work+" beside "+count(megabytes)+" MB of unwritten data", runs, beside(megabytes), rival{"an idle disk", beside(0)})
	}
	return []row{
		rowOf("`rm`", func(c cost) time.Duration { return c.time }),
		rowOf("another caller's `run` during `rm`", func(c cost) time.Duration { return c.worstWait }),
	}
}

// unwrittenFile makes a file of so many megabytes, and leaves it to the kernel to write.
func unwrittenFile(r *runner, megabytes int) (path string) {
	path = filepath.Join(r.scratch(), "file")
	file, err := os.Create(path)
	r.check(err) // a nil file only returns more errors
	block := make([]byte, 1e6)
	for range megabytes {
		_, err := file.Write(block)
		r.check(err)
	}
	r.check(file.Close())
	return path
}
