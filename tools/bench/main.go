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

func main() {
	flag.Parse()
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

// group makes some rows ready for a binary.
type group func(bin string) []row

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
	b := &bench{ctx: ctx, dir: dir, against: *against, samples: 61, shrink: 1}
	if *quick {
		b.samples = 21
		b.shrink = 10
	}
	bin := *binary
	if bin == "" {
		bin = b.build(".")
	}
	var earlierBin string
	if b.against != "" {
		source := b.scratch()
		if err := history.Export(b.against, source); err != nil {
			return err
		}
		earlierBin = b.build(source)
	}
	fmt.Println("| Work | tasks | Beside | | Ratio |\n|---|--:|---|--:|--:|")
	// The groups that delete files come last: ext4 is slow to make files for a while after.
	for _, g := range []struct {
		name    string
		prepare group
	}{
		{"submit", b.submit}, {"batch", b.batch}, {"each", b.each}, {"latency", b.latency}, {"running", b.manyRunning},
		{"settle", b.settleTogether},
		{"admit", b.admitting}, {"list", b.listing},
		{"drain", b.drain}, {"history", b.history}, {"select", b.selecting},
		{"capture", b.capture}, {"output", b.output}, {"terminal", b.terminal},
		{"timestamps", b.timestamps}, {"grep", b.grep},
		{"remove", b.removingBesideWriter}, {"sweep", b.sweeping},
	} {
		if !b.stopped() && chosen.MatchString(g.name) {
			b.measure(g.prepare, bin, earlierBin)
		}
	}
	return b.err
}

func (b *bench) build(source string) (bin string) {
	bin = filepath.Join(b.scratch(), "tasks")
	b.check(history.Build(source, bin))
	return bin
}

func (b *bench) measure(prepare group, bin, earlierBin string) {
	defer b.tidy()
	rows := prepare(bin)
	var earlierRows []row
	if earlierBin != "" {
		earlierRows = prepare(earlierBin)
	}
	b.flush()
	for i, r := range rows {
		var earlier *row
		if i < len(earlierRows) {
			earlier = &earlierRows[i]
		}
		b.compare(r, earlier)
	}
}
