// Bench measures tasks beside task-spooler, nq, pueue, GNU parallel, xargs and an earlier
// commit in one run, and prints medians and ratios as a Markdown table. It needs Linux.
//
//	go run ./tools/bench [-bin TASKS] [-against COMMIT] [-quick] [-only REGEX]
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"syscall"

	"tasks/tools/history"
)

var (
	binary  = flag.String("bin", "", "the binary to measure (default: build it as a release is built)")
	against = flag.String("against", "", "measure every row beside this commit too")
	quick   = flag.Bool("quick", false, "take a third of the samples, and a tenth of the jobs and bytes")
	only    = flag.String("only", "", "run only the groups whose names match")
)

// samples is how often to run a trial that takes milliseconds.
func samples() int {
	if *quick {
		return 21
	}
	return 61
}

// scaled is the size of a long trial whose full size is n.
func scaled(n int) int {
	if *quick {
		return n / 10
	}
	return n
}

func main() {
	flag.Parse()
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	chosen, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	// Tasks outlive their caller, so none of these may end the run before it has cleaned up.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	defer stop()
	dir, err := os.MkdirTemp("", "tasks-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	r := &runner{ctx: ctx, dir: dir}
	bin := *binary
	if bin == "" {
		bin = build(r, ".")
	}
	var earlierBin string
	if *against != "" {
		source := r.scratch()
		if err := history.Export(*against, source); err != nil {
			return err
		}
		earlierBin = build(r, source)
	}
	fmt.Println("| Work | tasks | Beside | | Ratio |\n|---|--:|---|--:|--:|")
	// The groups that delete files come last: ext4 is slow to make files for a while after.
	for _, g := range []struct {
		name    string
		prepare group
	}{
		{"submit", submitGroup}, {"batch", batchGroup}, {"each", eachGroup}, {"latency", latencyGroup}, {"running", runningGroup},
		{"settle", settleGroup}, {"admit", admitGroup}, {"list", listGroup},
		{"drain", drainGroup}, {"history", historyGroup}, {"select", selectGroup},
		{"capture", captureGroup}, {"output", outputGroup}, {"terminal", terminalGroup}, {"timestamps", timestampsGroup}, {"grep", grepGroup},
		{"remove", removeGroup}, {"sweep", sweepGroup},
	} {
		if !r.stopped() && chosen.MatchString(g.name) {
			measureGroup(r, g.prepare, bin, earlierBin)
		}
	}
	return r.err
}

func build(r *runner, source string) (bin string) {
	bin = filepath.Join(r.scratch(), "tasks")
	r.check(history.Build(source, bin))
	return bin
}
