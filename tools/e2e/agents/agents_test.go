package agents

import (
	"flag"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"tasks/tools/e2e/harness"
)

var (
	tasksBinary = flag.String("tasks", "", "the binary under test; tools/agent-test gives it")
	streamsDir  = flag.String("streams", "", "where the record command writes")
)

var agents = []string{"claude", "codex", "gemini", "opencode"}

func TestAgents(t *testing.T) {
	if *tasksBinary == "" {
		t.Skip("run tools/agent-test")
	}
	if err := checkIsolated(); err != nil {
		t.Fatal(err)
	}
	harness.Bin = *tasksBinary
	harness.Timeout = 2 * time.Minute // the programs are slow to start on a busy machine
	for agent, files := range scenarios(t) {
		t.Run(agent, func(t *testing.T) {
			t.Parallel()
			testscript.Run(t, params(agent, files))
		})
	}
}

// checkIsolated keeps the programs from ever running where they could reach a network.
func checkIsolated() error {
	interfaces, err := net.Interfaces()
	if err != nil {
		return err
	}
	for _, i := range interfaces {
		if i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 {
			return fmt.Errorf("the interface %s is up: run tools/agent-test", i.Name)
		}
	}
	return nil
}

var forLine = regexp.MustCompile(`(?m)^# For: (.+)$`)

// scenarios lists the files of each agent.
func scenarios(t *testing.T) map[string][]string {
	files, err := filepath.Glob("testdata/script/*.txtar")
	if err != nil {
		t.Fatal(err)
	}
	byAgent := map[string][]string{}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		match := forLine.FindSubmatch(text)
		if match == nil {
			t.Fatalf(`%s has no line "# For: AGENT…"`, file)
		}
		for agent := range strings.FieldsSeq(string(match[1])) {
			if !slices.Contains(agents, agent) {
				t.Fatalf("%s is for the unknown agent %s", file, agent)
			}
			byAgent[agent] = append(byAgent[agent], file)
		}
	}
	return byAgent
}

// params adds to the harness what the package's comment describes.
func params(agent string, files []string) testscript.Params {
	p := harness.Params("", "AGENT="+agent)
	p.Files = files
	setUpWorld, condition := p.Setup, p.Condition
	p.Setup = func(env *testscript.Env) error {
		if err := setUpWorld(env); err != nil {
			return err
		}
		return setUp(env)
	}
	p.Condition = func(name string) (bool, error) {
		if slices.Contains(agents, name) {
			return name == agent, nil
		}
		return condition(name)
	}
	p.Cmds["heard"] = harness.NoNegation(heardCmd)
	p.Cmds["record"] = harness.NoNegation(recordCmd)
	return p
}

func heardCmd(ts *testscript.TestScript, _ []string) {
	requests := strings.Split(strings.TrimSpace(ts.ReadFile(ts.Getenv("REQUESTS"))), "\n\n")
	_, err := fmt.Fprintln(ts.Stdout(), requests[len(requests)-1])
	ts.Check(err)
}

// recordCmd keeps a task's stdout, with this run's paths and port replaced.
func recordCmd(ts *testscript.TestScript, args []string) {
	ts.Check(ts.Exec(harness.Bin, "output", "--raw", "--stdout", args[1]))
	work := ts.Getenv("WORK")
	portable := strings.NewReplacer(
		work, "/scenario",
		regexp.MustCompile(`\W`).ReplaceAllString(work, "-"), "-scenario", // claude's name for a project
		ts.Getenv("MOCK_URL"), "http://model.invalid",
	)
	dir := filepath.Join(*streamsDir, ts.Getenv("AGENT"))
	ts.Check(os.MkdirAll(dir, 0o755))
	ts.Check(os.WriteFile(filepath.Join(dir, args[0]+".jsonl"), []byte(portable.Replace(ts.ReadFile("stdout"))), 0o644))
}
