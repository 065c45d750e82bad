// Package compat holds today's binary to what each release did: the release's own scenarios
// must pass, and so must testdata/compat, where both binaries use one root.
package compat

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"tasks/tools/e2e/harness"
	"tasks/tools/history"
)

var enabled = flag.Bool("releases", false, "test against the releases, which must be in git's history")

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }

// forEachRelease runs a test with the directory of each release's files.
func forEachRelease(t *testing.T, test func(t *testing.T, r release, source string)) {
	if !*enabled {
		t.Skip("needs -releases")
	}
	for _, r := range releases {
		t.Run(r.name, func(t *testing.T) {
			source := t.TempDir()
			if err := history.Export(r.commit, source); err != nil {
				t.Fatal(err)
			}
			test(t, r, source)
		})
	}
}

func TestReleasedScenarios(t *testing.T) {
	forEachRelease(t, func(t *testing.T, r release, source string) {
		scenarios := readScenarios(t, filepath.Join(source, "testdata", "script"))
		for _, mend := range r.mends {
			mended, err := patch(scenarios[mend.scenario], []excuse{mend})
			if err != nil {
				t.Fatal(err)
			}
			scenarios[mend.scenario] = mended
		}
		excuses := map[string][]excuse{}
		for _, e := range r.excuses {
			if scenarios[e.scenario] == "" {
				t.Errorf("there is no scenario %s to excuse", e.scenario)
			}
			excuses[e.scenario] = append(excuses[e.scenario], e)
		}
		for name, script := range scenarios {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				if err := runExcused(t, script, excuses[name]); err != nil {
					t.Error(err)
				}
			})
		}
	})
}

// readScenarios returns the text of each scenario, by TOPIC/NAME.
func readScenarios(t *testing.T, dir string) map[string]string {
	paths, err := filepath.Glob(filepath.Join(dir, "*", "*.txtar"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no scenarios in %s: %v", dir, err)
	}
	scenarios := map[string]string{}
	for _, path := range paths {
		script, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		name := strings.TrimSuffix(strings.TrimPrefix(path, dir+"/"), ".txtar")
		scenarios[name] = string(script)
	}
	return scenarios
}

// TestBothBinaries runs testdata/compat. There $RELEASED is the release's binary, and
// there are two more commands:
//
//	[!] released ARG... exec $RELEASED ARG...
//	same ARG...         run both binaries, and expect today's to answer as the release does
func TestBothBinaries(t *testing.T) {
	forEachRelease(t, func(t *testing.T, _ release, source string) {
		bin := filepath.Join(t.TempDir(), "tasks")
		if err := history.Build(source, bin); err != nil {
			t.Fatal(err)
		}
		params := harness.Params("../../../testdata/compat", "RELEASED="+bin)
		params.Cmds["released"] = harness.Program(bin)
		params.Cmds["same"] = harness.NoNegation(sameCmd)
		testscript.Run(t, params)
	})
}
