package main

import (
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"tasks/exec/proc"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// settled is ample time for a process to start, and to block in its wait.
const settled = 60 * time.Millisecond

func latencyGroup(r *runner, bin string) []row {
	root := newRoot(r, bin)
	sleeper := func() (string, task.Process) {
		id := r.read(root, bin, "run", "sleep", "3600")
		pid, err := strconv.Atoi(r.read(root, bin, "status", id, "--field", "pid"))
		r.check(err)
		command, err := proc.Identify(pid)
		r.check(err)
		return id, command
	}
	noticeDeath := func() time.Duration {
		id, command := sleeper()
		waiter := root.command(r.ctx, bin, "wait", id)
		if !r.start(waiter) {
			return 0
		}
		time.Sleep(settled)
		start := time.Now()
		r.check(proc.Signal(command, syscall.SIGKILL))
		_ = waiter.Wait() // it exits as the task did
		return time.Since(start)
	}
	cancel := func() time.Duration {
		id, _ := sleeper()
		time.Sleep(rest)
		return r.run(root, bin, "cancel", id)
	}
	return []row{
		timed("from a command's death to the exit of `wait`", samples(), noticeDeath),
		timed("from the start of `msg` to the output of `recv --wait`", samples(), messageTrip(r, root, bin)),
		timed("`cancel` of `sleep`", samples(), cancel),
		timed("`--help`, the cost of starting the program", samples(), r.timing(root, bin, "--help"), rival{"`true`", r.timing(root, "true")}),
	}
}

func messageTrip(r *runner, root tool, bin string) trial {
	path := filepath.Join(r.scratch(), "fifo")
	r.check(syscall.Mkfifo(path, 0o600))
	fifo, err := os.OpenFile(path, os.O_RDWR, 0)
	r.check(err)
	r.onTidy(func() { _ = fifo.Close() })
	id := r.read(root, bin, "run", "-c", `while "$TASKS_BIN" recv --wait; do :; done >`+textutil.SingleQuote(path))
	return func() time.Duration {
		time.Sleep(settled)
		sender := root.command(r.ctx, bin, "msg", id, "hello")
		start := time.Now()
		if !r.start(sender) {
			return 0
		}
		r.check(fifo.SetReadDeadline(start.Add(10 * time.Second)))
		_, err := fifo.Read(make([]byte, 64))
		took := time.Since(start)
		r.check(err)
		r.check(sender.Wait())
		return took
	}
}
