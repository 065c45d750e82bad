package proc

import (
	"errors"
	"os"
)

// ReopenTerminal is unsupported: macOS cannot poll a terminal.
func ReopenTerminal(*os.File) (*os.File, error) { return nil, errors.ErrUnsupported }

// OpenOwnState is unsupported: macOS has no /proc.
func OpenOwnState() (*os.File, error) { return nil, errors.ErrUnsupported }

// InForeground is false, since there is no file to judge from.
func InForeground(*os.File) bool { return false }

// SharesSandbox is false: macOS does not say.
func SharesSandbox(int) bool { return false }
