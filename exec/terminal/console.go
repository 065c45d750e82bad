package terminal

import (
	"os"
	"strings"

	"golang.org/x/term"

	"tasks/exec/proc"
	"tasks/exec/terminal/screen"
	"tasks/taskfs/fault"
	"tasks/taskfs/textutil"
)

// DefaultDetachKey is the name of the key that leaves a task running.
const DefaultDetachKey = `C-\`

// controlBackslash is what it sends.
const controlBackslash = 0x1c

// Console is the user's terminal, and how it is to be attached.
type Console struct {
	In, Out   *os.File
	DetachKey byte // see ParseDetachKey
	ReadOnly  bool
}

// NewConsole has the default detach key.
func NewConsole(in, out *os.File) Console {
	return Console{In: in, Out: out, DetachKey: controlBackslash}
}

// IsTerminal reports whether both its files are terminals.
func (c Console) IsTerminal() bool {
	return term.IsTerminal(int(c.In.Fd())) && term.IsTerminal(int(c.Out.Fd()))
}

func (c Console) isOneTerminal() bool {
	in, inErr := c.In.Stat()
	out, outErr := c.Out.Stat()
	return inErr == nil && outErr == nil && os.SameFile(in, out)
}

func (c Console) size() screen.Size {
	columns, rows, _ := term.GetSize(int(c.Out.Fd())) // the server knows what to make of zeros
	return screen.Size{Columns: columns, Rows: rows}
}

// ParseDetachKey reads a control key's name. Escape will not do: arrow keys start with it.
func ParseDetachKey(name string) (byte, error) {
	short := name
	if modifier, rest, _ := strings.Cut(name, "-"); strings.EqualFold(modifier, "ctrl") {
		short = "C-" + rest
	}
	key := screen.Key(short, false)
	if len(key) != 1 || key[0] >= ' ' || key[0] == '\x1b' {
		return 0, fault.Invalidf("%s is not a control key other than Escape", textutil.Quote(name)).Hintf("name one as in tmux, such as C-q or 'C-]'")
	}
	return key[0], nil
}

// QuitOnDetachKey makes a chosen detach key do what the default one does while the console is not
// raw, which is to send QUIT.
func (c Console) QuitOnDetachKey() (restore func(), err error) {
	if c.DetachKey == controlBackslash || !c.IsTerminal() {
		return func() {}, nil
	}
	undo, err := proc.SetQuitKey(c.In, c.DetachKey)
	if err != nil {
		return nil, err
	}
	return func() { _ = undo() }, nil // it fails only if the terminal has gone
}
