//go:build crashpoints

// Package crash names the points at which tests kill the process or fail a call. In this
// build each is put to a referee: a test that listens on the Unix socket named by
// $TASKS_REFEREE (tools/e2e/crash). With nobody listening, all goes ahead.
package crash

import (
	"cmp"
	"fmt"
	"io"
	"net"
	"os"
	"strconv"
	"syscall"
)

const refereeVariable = "TASKS_REFEREE"

// At is called just before the named action touches path. The referee answers with an
// errno or with nothing, unless it kills the process.
func At(action, path string) error {
	if errno, err := strconv.Atoi(ask(action, path)); err == nil {
		return syscall.Errno(errno)
	}
	return nil
}

// Boot returns the boot id that the referee has chosen, or else the actual one.
func Boot(actual string) string { return cmp.Or(ask("boot", "-"), actual) }

// Size returns the size in $TASKS_SIZE, so that a few tasks count as many, or else the actual one.
func Size(actual int) int {
	if size, err := strconv.Atoi(os.Getenv("TASKS_SIZE")); err == nil {
		return size
	}
	return actual
}

// Environ lists the variables that detached processes must inherit.
func Environ() []string { return []string{refereeVariable + "=" + os.Getenv(refereeVariable)} }

// ask sends PID VERB ACTION "PATH", and returns all that comes back.
func ask(action, path string) string {
	referee, err := net.Dial("unix", os.Getenv(refereeVariable))
	if err != nil {
		return ""
	}
	defer referee.Close()
	_, _ = fmt.Fprintf(referee, "%d %s %s %q\n", os.Getpid(), os.Args[min(1, len(os.Args)-1)], action, path) // a referee that has gone gives no answer
	answer, _ := io.ReadAll(referee)
	return string(answer)
}
