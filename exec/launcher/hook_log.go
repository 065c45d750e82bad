package launcher

import (
	"errors"
	"fmt"
	"io"
	"os"
	osexec "os/exec"
	"strconv"
	"syscall"
	"time"

	"tasks/exec/shell"
	"tasks/taskfs/task"
)

// hookLogBytes bounds what is kept of an --on-finish command's output.
const hookLogBytes = 1 << 20

// pipeDelay is how long a hook's pipes may stay open after it has exited. Whatever holds them
// for longer is taken for a daemon, and not waited for.
const pipeDelay = 100 * time.Millisecond

// hookLog keeps the start of a hook's output, and never fails the hook.
type hookLog struct {
	file *os.File // nil if it could not be made
	room int
}

func (l *hookLog) Write(data []byte) (int, error) {
	kept := min(len(data), l.room)
	l.room -= kept
	_, _ = l.file.Write(data[:kept]) // a full disk, or no file, must not kill the hook
	return len(data), nil
}

func (l *hookLog) noteFailure(err error) {
	_, _ = fmt.Fprintf(l.file, "tasks: --on-finish: %v\n", err) // there is nowhere else to say it
}

func (l *hookLog) close() { l.file.Close() }

// capture logs a hook's output until the hook exits. It reports whether a process that the hook
// left behind still holds the pipe, and how the hook ended.
func (l *hookLog) capture(output *os.File, cmd *osexec.Cmd) (stillHeld bool, failure error) {
	copied := make(chan error, 1)
	go func() {
		_, err := io.Copy(l, output)
		copied <- err
	}()
	failure = cmd.Wait()
	if errors.Is(failure, osexec.ErrWaitDelay) { // the hook itself succeeded
		failure = nil
	}
	_ = output.SetReadDeadline(time.Now().Add(pipeDelay)) // with none, the daemon is waited for
	return errors.Is(<-copied, os.ErrDeadlineExceeded), failure
}

// drainScript copies $2 bytes with the dd at $0, and discards the rest with the cat at $1.
// Unlike head, dd with blocks of one byte holds nothing back.
const drainScript = `[ "$2" -gt 0 ] && "$0" bs=1 count="$2"; exec "$1" >/dev/null`

// handOver leaves the rest of a daemon's output to a small process that ends with the daemon, so
// that the launcher may exit. Closing the pipe instead would kill the daemon at its next write.
// If that process cannot be started, handOver does the work itself.
func (l *hookLog) handOver(output *os.File, env []string) {
	if l.startDrain(output, env) {
		return
	}
	_ = output.SetReadDeadline(time.Time{}) // it has just taken one
	_, _ = io.Copy(l, output)               // an error is an end like any other
}

func (l *hookLog) startDrain(output *os.File, env []string) (started bool) {
	dd := shell.Find("dd", env)
	cat := shell.Find("cat", env)
	if dd == "" || cat == "" {
		return false
	}
	drain := osexec.Command(task.DefaultShell, "-c", drainScript, dd, cat, strconv.Itoa(l.room))
	drain.Dir = "/"
	drain.Stdin = output
	if l.file != nil {
		drain.Stdout = l.file
	}
	drain.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if drain.Start() != nil {
		return false
	}
	go func() { _ = drain.Wait() }() // only so that it leaves no zombie
	return true
}
