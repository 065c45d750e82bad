package main

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestScratchThatCannotBeMadeStaysInTheRun(t *testing.T) {
	r := &runner{dir: filepath.Join(t.TempDir(), "missing")}
	if dir := r.scratch(); filepath.Dir(dir) != r.dir || r.err == nil {
		t.Errorf("got %q, with the error %v", dir, r.err)
	}
}

func TestAnInterruptedGroupCleansUp(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	r := &runner{ctx: ctx, dir: t.TempDir()}
	left := r.file("")
	sleeping := func(*runner, string) []row {
		r.cleanUpWith(tool{}, "rm", left)
		return []row{timed("sleep", 1000, func() time.Duration {
			go interrupt()
			return r.run(tool{}, "sleep", "3600")
		})}
	}
	measureGroup(r, sleeping, "", "")
	if _, err := os.Stat(left); err == nil || r.err == nil {
		t.Errorf("looking for the file gave %v, and the run %v", err, r.err)
	}
}
