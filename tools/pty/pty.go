// Package pty runs a program on a terminal of its own, for the tests and tools.
package pty

import (
	"os"
	"os/exec"
	"syscall"

	"tasks/exec/proc"
)

// Start makes cmd the leader of a new session, and returns the master side of its terminal.
func Start(cmd *exec.Cmd, columns, rows int) (*os.File, error) {
	master, slave, err := proc.OpenTerminal()
	if err != nil {
		return nil, err
	}
	defer slave.Close()
	cmd.Stdin, cmd.Stdout, cmd.Stderr = slave, slave, slave
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	err = proc.SetTerminalSize(master, columns, rows)
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		master.Close()
		return nil, err
	}
	return master, nil
}
