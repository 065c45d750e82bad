package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"tasks/commands"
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
	for _, page := range writtenPages(t) {
		for _, block := range page.Blocks {
			if block.Language != "text" && !slices.ContainsFunc(patterns, block.Matches) {
				t.Errorf("nothing runs %s: name it in one of %q, or mark a diagram as text", block.Name, runners)
			}
		}
	}
}

// TestHelpExamplesParse gives the examples of --help, which the reference repeats, to the real
// command line. Most act on tasks that they do not make, so they get a root that cannot be
// opened: each command must come as far as that, and not be refused as wrong usage.
func TestHelpExamplesParse(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t)
	script := `
		id=some-task
		: >jobs.txt >Procfile >Procfile.dev
		mkdir -p .config/fish/completions
		tasks() {
			TASKS_DIR=/dev/null/root TASKS_ID=some-task command tasks "$@" >/dev/null 2>error && return
			if [ $? = 64 ] && ! grep -q 'needs a terminal' error; then
				echo "tasks $*" | cat - error >>refused
			fi
			return 1
		}
	`
	for _, help := range commands.Definition().Manual() {
		script += strings.Join(help.Examples, "\n") + "\n"
	}
	sh := exec.Command("sh", "-c", script+"touch refused && cat refused")
	sh.Dir, sh.Env = w.Dir, w.Env
	if outcome := harness.Finish(sh); outcome.Code != 0 || outcome.Stdout != "" {
		t.Errorf("exit code %d:\n%s%s", outcome.Code, outcome.Stdout, outcome.Stderr)
	}
}
