package terminal

import "tasks/exec/proc"

// QuitOnDetachKey makes a chosen detach key do what the default one does while the console is not
// raw, which is to send QUIT.
func (c Console) QuitOnDetachKey() (restore func(), err error) {
	if c.DetachKey == NewConsole(c.In, c.Out).DetachKey || !c.IsTerminal() {
		return func() {}, nil
	}
	undo, err := proc.SetQuitKey(c.In, c.DetachKey)
	if err != nil {
		return nil, err
	}
	return func() { _ = undo() }, nil // it fails only if the terminal has gone
}
