package main

import (
	"fmt"
	"time"

	"tasks/taskfs/textutil"
)

func (b *bench) submit(bin string) []row {
	root := b.root(bin)
	tsp, hasSpooler := b.spooler()
	nq, hasNq := b.nq()
	pueue, hasPueue := b.pueue()
	runAndWait := b.timing(root, bin, "run", "--wait", "--", "true")
	spoolAndWait := b.timing(tsp, "tsp", "-f", "true")
	rows := []row{
		timed("`run --wait -- true`, back to back", b.samples, runAndWait.again(), when(hasSpooler, "`tsp -f`", spoolAndWait.again())),
		timed("`run --wait -- true`, no helper alive", b.samples, runAndWait.afresh(), when(hasSpooler, "`tsp -f`", spoolAndWait.afresh())),
	}
	if hasPueue {
		slow := timed("`run --wait -- true`", 3, runAndWait, rival{"`pueue add`, `pueue wait`", func() time.Duration {
			return b.run(pueue, "pueue", "add", "true") + b.run(pueue, "pueue", "wait")
		}})
		slow.repeat = true
		rows = append(rows, slow)
	}
	return append(rows, timed("`run -- true`", b.samples, b.timing(root, bin, "run", "--", "true"),
		when(hasPueue, "`pueue add`", b.timing(pueue, "pueue", "add", "true")),
		when(hasSpooler, "`tsp`", b.timing(tsp, "tsp", "true")),
		when(hasNq, "`nq`", b.timing(nq, "nq", "true"))))
}

// drained times n jobs through two slots of a fresh root, until all have settled.
func (b *bench) drained(bin string, n int) trial {
	jobs := b.jobs(n, "true")
	return func() time.Duration {
		return b.run(b.root(bin), bin, "run", "--queue", "two", "--batch", jobs, "--wait")
	}
}

func (b *bench) batch(bin string) []row {
	n := 1000 / b.shrink
	jobs := b.jobs(n, "true")
	loop := func(submit, wait string) []string {
		return []string{"sh", "-ec", fmt.Sprintf("while read -r job; do %s $job; done <%s; %s", submit, textutil.SingleQuote(jobs), wait)}
	}
	_, hasSpooler := b.spooler()
	_, hasNq := b.nq()
	return []row{timed(count(n)+" jobs by `--batch`, 2 slots", 5, b.drained(bin, n),
		when(hasSpooler, "task-spooler", func() time.Duration {
			tsp, _ := b.spooler()
			return b.run(tsp, loop("tsp", "tsp -w")...)
		}),
		when(hasNq, "nq (1 slot)", func() time.Duration {
			nq, _ := b.nq()
			return b.run(nq, loop("nq", "nq -w")...)
		}),
		when(installed("parallel", "apt-get install parallel"), "GNU parallel", b.timing(tool{env: []string{"HOME=" + b.scratch()}}, "parallel", "-j2", "-a", jobs)),
		rival{"`xargs -P2`", b.timing(tool{}, "xargs", "-P2", "-n1", "-a", jobs, "true")})}
}

func (b *bench) each(bin string) []row {
	if b.lacks(bin, "each") {
		return nil
	}
	n := 1000 / b.shrink
	items := b.jobs(n, "item")
	ours := func() time.Duration { return b.run(b.root(bin), bin, "each", "-j2", "--from", items, "--", "true") }
	return []row{timed(count(n)+" items by `each`, 2 slots", 5, ours,
		when(installed("parallel", "apt-get install parallel"), "GNU parallel", b.timing(tool{env: []string{"HOME=" + b.scratch()}}, "parallel", "-j2", "-a", items, "true")),
		when(installed("rush", "micromamba install -c conda-forge rush"), "rush", b.timing(tool{env: []string{"HOME=" + b.scratch()}}, "rush", "-j2", "-i", items, "true {}")),
		rival{"`xargs -P2`", b.timing(tool{}, "xargs", "-P2", "-n1", "-a", items, "true")})}
}

// lacks reports whether a binary, of an earlier commit, has no such verb.
func (b *bench) lacks(bin, verb string) bool {
	return b.emptyRoot().command(b.ctx, bin, verb, "--help").Run() != nil
}

func (b *bench) drain(bin string) []row {
	each := func(n int) trial {
		all := b.drained(bin, n)
		return func() time.Duration { return all() / time.Duration(n) }
	}
	few := 1000 / b.shrink
	return []row{timed("a job, of "+count(10*few), 3, each(10*few), rival{"of " + count(few), each(few)})}
}
