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

func (b *bench) latency(bin string) []row {
	root := b.root(bin)
	sleeper := func() (string, task.Process) {
		id := b.read(root, bin, "run", "sleep", "3600")
		pid, err := strconv.Atoi(b.read(root, bin, "status", id, "--field", "pid"))
		b.check(err)
		command, err := proc.Identify(pid)
		b.check(err)
		return id, command
	}
	noticeDeath := func() time.Duration {
		id, command := sleeper()
		waiter := root.command(b.ctx, bin, "wait", id)
		if !b.start(waiter) {
			return 0
		}
		time.Sleep(settled)
		start := time.Now()
		b.check(proc.Signal(command, syscall.SIGKILL))
		_ = waiter.Wait() // it exits as the task did
		return time.Since(start)
	}
	cancel := func() time.Duration {
		id, _ := sleeper()
		time.Sleep(rest)
		return b.run(root, bin, "cancel", id)
	}
	return []row{
		timed("from a command's death to the exit of `wait`", b.samples, noticeDeath),
		timed("from the start of `msg` to the output of `recv --wait`", b.samples, b.messageTrip(root, bin)),
		timed("`cancel` of `sleep`", b.samples, cancel),
		timed("`--help`, the cost of starting the program", b.samples, b.timing(root, bin, "--help"), rival{"`true`", b.timing(root, "true")}),
	}
}

func (b *bench) messageTrip(root tool, bin string) trial {
	path := filepath.Join(b.scratch(), "fifo")
	b.check(syscall.Mkfifo(path, 0o600))
	fifo, err := os.OpenFile(path, os.O_RDWR, 0)
	b.check(err)
	b.cleanups = append(b.cleanups, func() { _ = fifo.Close() })
	id := b.read(root, bin, "run", "-c", `while "$TASKS_BIN" recv --wait; do :; done >`+textutil.SingleQuote(path))
	return func() time.Duration {
		time.Sleep(settled)
		sender := root.command(b.ctx, bin, "msg", id, "hello")
		start := time.Now()
		if !b.start(sender) {
			return 0
		}
		b.check(fifo.SetReadDeadline(start.Add(10 * time.Second)))
		_, err := fifo.Read(make([]byte, 64))
		took := time.Since(start)
		b.check(err)
		b.check(sender.Wait())
		return took
	}
}
