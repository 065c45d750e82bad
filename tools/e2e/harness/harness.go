// Package harness runs the real binary for tests. Each test gets a root of its own, and
// ends with the same checks: doctor finds nothing, and no process is left.
package harness

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"tasks/commands"
	"tasks/exec/launcher"
	"tasks/exec/proc"
	"tasks/exec/retention"
	"tasks/exec/supervisor"
)

// Bin is the binary under test, once Main has built it.
var Bin string

// Main builds the binary with the given build tags, and runs the tests. It is all of a TestMain.
func Main(m *testing.M, tags ...string) int {
	linkProduct()
	fillSmallMachine()
	if signal.Ignored(syscall.SIGHUP) { // under nohup; a signal that is caught is not ignored by children
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
	dir, err := os.MkdirTemp("", "tasks-bin-")
	if err == nil {
		defer os.RemoveAll(dir)
		Bin = filepath.Join(dir, "tasks")
		err = build(dir, tags)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return m.Run()
}

// fillSmallMachine raises the default of -parallel: tests spend a third of their time waiting for
// processes and syncs. Under the race detector they keep the cores busy as it is.
func fillSmallMachine() {
	const least = 4
	if runtime.GOMAXPROCS(0) < least && !Racing() {
		_ = flag.Set("test.parallel", strconv.Itoa(least)) // without it they only take longer
	}
}

// linkProduct keeps the binary's code in the test's own. Go caches a result for as long as the
// test's binary is the same, and the linker would drop what only the real one calls.
func linkProduct() {
	entries := []any{commands.Main, launcher.Main, launcher.StandIn, proc.GateMain, retention.Main, supervisor.Main, supervisor.StandBy}
	runtime.KeepAlive(entries)
}

// build has go run copy the binary instead of running it. Unlike go build, go run caches
// what it links, so the suites share one link.
func build(dir string, tags []string) error {
	if likeMac {
		tags = append(slices.Clip(tags), "likemac")
	}
	cmd := exec.Command("go", "run", "-exec=cp", "-buildvcs=false", "-tags="+strings.Join(tags, ","))
	if Racing() {
		cmd.Args = append(cmd.Args, "-race")
	}
	cmd.Args = append(cmd.Args, "tasks", Bin)
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("building tasks: %w\n%s", err, out)
	}
	return os.Chmod(dir, 0o755) // some tests run it as another user
}

// Racing reports whether the tests, and so the binary, use the race detector.
func Racing() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}
