package proc

import (
	"fmt"
	"runtime"
	"testing"

	"golang.org/x/term"
)

// A collection that shrinks the stack in the middle of an ioctl must not change the answer.
func TestTerminalHasItsOwnSlaveWhileStacksMove(t *testing.T) {
	// A lost answer reads as terminal 0, so those that are checked must have other numbers.
	master, slave, err := OpenTerminal()
	if err != nil {
		t.Skipf("no terminal can be opened: %v", err)
	}
	defer master.Close()
	defer slave.Close()
	go func() {
		for t.Context().Err() == nil {
			runtime.GC()
		}
	}()
	for range 3000 {
		result := make(chan error)
		go func() {
			growStack(2000)
			result <- checkNewTerminal()
		}()
		if err := <-result; err != nil {
			t.Fatal(err)
		}
	}
}

//go:noinline
func growStack(frames int) {
	if frames > 0 {
		growStack(frames - 1)
	}
}

// checkNewTerminal changes only the master, since a wrong slave would be somebody else's.
func checkNewTerminal() error {
	master, slave, err := OpenTerminal()
	if err != nil {
		return err
	}
	defer master.Close()
	defer slave.Close()
	const columns, rows = 1234, 567
	if err := SetTerminalSize(master, columns, rows); err != nil {
		return err
	}
	gotColumns, gotRows, err := term.GetSize(int(slave.Fd()))
	if err == nil && (gotColumns != columns || gotRows != rows) {
		return fmt.Errorf("%s is not the master's slave", slave.Name())
	}
	return err
}
