package proc

import (
	"os"

	"golang.org/x/sys/unix"
)

// CanSuspend reports whether this process is a shell's job by itself. As part of a script's job it
// must not stop: the shell would go on waiting for the script, which is not ours to signal.
func CanSuspend() bool { return unix.Getpgrp() == os.Getpid() }

// Suspend does for a program in raw mode what Ctrl-Z does for any other. It returns when the shell
// resumes the job, or soon if there is no shell to do so.
func Suspend() { _ = raise(unix.SIGTSTP) } // after an error it goes on running, which harms nothing
