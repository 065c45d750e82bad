package top

import (
	"io"

	tea "charm.land/bubbletea/v2"

	"tasks/exec/proc"
)

// suspend stands in for the toolkit's own, which signals the whole process group.
func suspend(*model) tea.Cmd {
	if !proc.CanSuspend() {
		return nil
	}
	return tea.Exec(suspension{}, nil)
}

// suspension is a command for which the toolkit gives up the terminal.
type suspension struct{}

func (suspension) Run() error {
	proc.Suspend()
	return nil
}

func (suspension) SetStdin(io.Reader)  {}
func (suspension) SetStdout(io.Writer) {}
func (suspension) SetStderr(io.Writer) {}
