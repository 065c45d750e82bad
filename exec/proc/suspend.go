package proc

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// CanSuspend reports whether this process is a shell's job by itself. As part of a script's job it
// must not stop: the shell would go on waiting for the script, which is not ours to signal.
func CanSuspend() bool { return unix.Getpgrp() == os.Getpid() }

// Suspend does for a program in raw mode what Ctrl-Z does for any other. It returns when the shell
// resumes the job, or soon if there is no shell to do so.
func Suspend() {
	const stopTime = 100 * time.Millisecond // another thread may take the signal, a moment later
	self, err := Identify(os.Getpid())
	if err == nil && Signal(self, unix.SIGTSTP) == nil { // otherwise it goes on running, which harms nothing
		time.Sleep(stopTime)
	}
}
