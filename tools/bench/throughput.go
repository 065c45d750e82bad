package main

import (
	"fmt"
	"time"

	"tasks/taskfs/textutil"
)

func submitGroup(r *runner, bin string) []row {
	root := newRoot(r, bin)
	tsp, hasSpooler := startSpooler(r)
	nq, hasNq := newNq(r)
	pueue, hasPueue := startPueue(r)
	runAndWait := r.timing(root, bin, "run", "--wait", "--", "true")
	spoolAndWait := r.timing(tsp, "tsp", "-f", "true")
	rows := []row{
		timed("`run --wait -- true`, back to back", samples(), runAndWait.again(), when(hasSpooler, "`tsp -f`", spoolAndWait.again())),
		timed("`run --wait -- true`, no helper alive", samples(), runAndWait.afresh(), when(hasSpooler, "`tsp -f`", spoolAndWait.afresh())),
	}
	if hasPueue {
		slow := timed("`run --wait -- true`", 3, runAndWait, rival{"`pueue add`, `pueue wait`", func() time.Duration {
			return r.run(pueue, "pueue", "add", "true") + r.run(pueue, "pueue", "wait")
		}})
		slow.repeat = true
		rows = append(rows, slow)
	}
	submit := func(how string, pace func(trial) trial) row {
		return timed("`run -- true`, "+how, samples(), pace(r.timing(root, bin, "run", "--", "true")),
			when(hasPueue, "`pueue add`", pace(r.timing(pueue, "pueue", "add", "true"))),
			when(hasSpooler, "`tsp`", pace(r.timing(tsp, "tsp", "true"))),
			when(hasNq, "`nq`", pace(r.timing(nq, "nq", "true"))))
	}
	return append(rows, submit("back to back", trial.again), submit("no helper alive", trial.afresh))
}

// drained times n jobs through two slots of a fresh root, until all have settled.
func drained(r *runner, bin string, n int) trial {
	jobs := linesFile(r, n, "true")
	return func() time.Duration {
		return r.run(newRoot(r, bin), bin, "run", "--queue", "two", "--batch", jobs, "--wait")
	}
}

// submitLoop is how a tool with no batches takes a file of jobs.
func submitLoop(jobs, submit, wait string) []string {
	return []string{"sh", "-ec", fmt.Sprintf("while read -r job; do %s $job; done <%s; %s", submit, textutil.SingleQuote(jobs), wait)}
}

// spooled times a file of jobs through a fresh task-spooler.
func spooled(r *runner, jobs string) rival {
	_, hasSpooler := startSpooler(r)
	return when(hasSpooler, "task-spooler", func() time.Duration {
		tsp, _ := startSpooler(r)
		return r.run(tsp, submitLoop(jobs, "tsp", "tsp -w")...)
	})
}

func batchGroup(r *runner, bin string) []row {
	n := scaled(1000)
	jobs := linesFile(r, n, "true")
	_, hasNq := newNq(r)
	return []row{timed(count(n)+" jobs by `--batch`, 2 slots", 5, drained(r, bin, n),
		spooled(r, jobs),
		when(hasNq, "nq (1 slot)", func() time.Duration {
			nq, _ := newNq(r)
			return r.run(nq, submitLoop(jobs, "nq", "nq -w")...)
		}),
		when(installed("parallel", "apt-get install parallel"), "GNU parallel", r.timing(ownHome(r), "parallel", "-j2", "-a", jobs)),
		rival{"`xargs -P2`", r.timing(tool{}, "xargs", "-P2", "-n1", "-a", jobs, "true")})}
}

func eachGroup(r *runner, bin string) []row {
	if lacks(r, bin, "each") {
		return nil
	}
	n := scaled(1000)
	items := linesFile(r, n, "item")
	ours := func() time.Duration { return r.run(newRoot(r, bin), bin, "each", "-j2", "--from", items, "--", "true") }
	return []row{timed(count(n)+" items by `each`, 2 slots", 5, ours,
		when(installed("parallel", "apt-get install parallel"), "GNU parallel", r.timing(ownHome(r), "parallel", "-j2", "-a", items, "true")),
		when(installed("rush", "micromamba install -c conda-forge rush"), "rush", r.timing(ownHome(r), "rush", "-j2", "-i", items, "true {}")),
		spooled(r, linesFile(r, n, "true item")),
		rival{"`xargs -P2`", r.timing(tool{}, "xargs", "-P2", "-n1", "-a", items, "true")})}
}

func drainGroup(r *runner, bin string) []row {
	each := func(n int) trial {
		all := drained(r, bin, n)
		return func() time.Duration { return all() / time.Duration(n) }
	}
	few := scaled(1000)
	return []row{timed("a job, of "+count(10*few), 3, each(10*few), rival{"of " + count(few), each(few)})}
}
