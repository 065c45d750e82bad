package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"tasks/tools/e2e/harness"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }

// TestExamples runs testdata/manual. Each scenario prepares what a page's examples need, runs
// them as they stand in the page, and checks what they did. The programs that they call are
// the stand-ins of testdata/manual/bin.
func TestExamples(t *testing.T) {
	t.Parallel()
	dir := inCheckout(t, "testdata/manual")
	params := harness.Params(dir, "STREAMS="+inCheckout(t, "testdata/streams"))
	setUp := params.Setup
	params.Setup = func(env *testscript.Env) error {
		if err := setUp(env); err != nil {
			return err
		}
		env.Setenv("PATH", filepath.Join(dir, "bin")+":"+env.Getenv("PATH"))
		return nil
	}
	testscript.Run(t, params)
}

// runners are the files that may run a block, by naming it in a command such as
// "example queues/leases". The type pages.Block says how blocks are named.
var runners = []string{"testdata/manual/*.txtar", "testdata/slurm/*.txtar", ".ci/steps/*"}

var exampleCommand = regexp.MustCompile(`(?m)^(?:! )?example(?:-file|-typing)? '?([^\s']+)`)

func TestEveryExampleIsRun(t *testing.T) {
	var patterns []string
	for _, runner := range runners {
		files, err := filepath.Glob(inCheckout(t, runner))
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range files {
			for _, command := range exampleCommand.FindAllStringSubmatch(readFile(t, file), -1) {
				patterns = append(patterns, command[1])
			}
		}
	}
	for _, page := range allPages(t) {
		for _, block := range page.Blocks {
			if slices.ContainsFunc(patterns, block.Matches) {
				continue
			}
			for _, line := range block.Lines() {
				if !slices.ContainsFunc(patterns, line.Matches) {
					t.Errorf("nothing runs %s: name it or its block in one of %q, or mark a diagram as text", line.Name, runners)
				}
			}
		}
	}
}
