package main

import (
	"os"
	"path/filepath"
	"testing"

	"tasks/tools/e2e/harness"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }

// TestScenarios runs testdata/script, a directory a topic.
func TestScenarios(t *testing.T) {
	topics, err := os.ReadDir(filepath.Join("testdata", "script"))
	if err != nil {
		t.Fatal(err)
	}
	streams, err := filepath.Abs(filepath.Join("testdata", "streams"))
	if err != nil {
		t.Fatal(err)
	}
	for _, topic := range topics {
		t.Run(topic.Name(), func(t *testing.T) {
			t.Parallel()
			harness.Scripts(t, filepath.Join("testdata", "script", topic.Name()), "STREAMS="+streams)
		})
	}
}
