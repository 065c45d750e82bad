package main

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestScratchThatCannotBeMadeStaysInTheRun(t *testing.T) {
	b := &bench{dir: filepath.Join(t.TempDir(), "missing")}
	if dir := b.scratch(); filepath.Dir(dir) != b.dir || b.err == nil {
		t.Errorf("got %q, with the error %v", dir, b.err)
	}
}

func TestAnInterruptedGroupCleansUp(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	b := &bench{ctx: ctx, dir: t.TempDir()}
	left := b.file("")
	sleeping := func(string) []row {
		b.cleanUpWith(tool{}, "rm", left)
		return []row{timed("sleep", 1000, func() time.Duration {
			go interrupt()
			return b.run(tool{}, "sleep", "3600")
		})}
	}
	b.measure(sleeping, "", "")
	if _, err := os.Stat(left); err == nil || b.err == nil {
		t.Errorf("looking for the file gave %v, and the run %v", err, b.err)
	}
}
