// Package terminal connects people and programs to a task's terminal. The supervisor runs a
// Server on a socket in the task's directory, and Attach, ReadScreen and Press are its clients.
//
// A client sends one request, and an attached one then sends keys and sizes. If its terminal has
// the screen's size, it gets a redraw and then the output as it comes, so that the terminal's own
// scrollback works. If not, or while it is behind or the output floods, it gets redraws instead.
// Where it can, it lends its terminal to the server, which makes typing quicker (loan.go).
//
// Invariants:
//   - Nothing that the supervisor does waits for a client, or for the program to read.
//   - What is typed goes to the task's terminal, and is written nowhere else.
//   - A frame ends with a whole sequence, so a client may stop after any, and reset its terminal.
//   - Only the client makes its terminal raw or changes its screen, and it restores it unaided.
package terminal

import (
	"encoding/binary"
	"fmt"
	"io"

	"tasks/exec/terminal/screen"
)

// A frame is a kind, a little-endian 32-bit length, and the data. A supervisor outlives an
// upgrade, so kinds never change their meaning.
type frame struct {
	kind frameKind
	data []byte
}

type frameKind byte

// What a client sends.
const (
	askAttach frameKind = 'a' // with its size and, if a loan comes with it, its detach key
	askWatch  frameKind = 'w' // with its size; read-only
	askScreen frameKind = 's'
	askPress  frameKind = 'p' // the names of keys, with NUL between
	typed     frameKind = 'k'
	resized   frameKind = 'z'
	shown     frameKind = 'o' // it has written a frame of output; sent only by one that has lent
)

// What the server sends.
const (
	// Output, by the screen that it leaves the terminal on.
	showMain      frameKind = 'M'
	showAlternate frameKind = 'A'
	// ended says that the task is over, and that the cursor is at the start of a line.
	ended   frameKind = 'E'
	replied frameKind = 'R'
	refused frameKind = 'X' // with the reason
)

const (
	headerSize     = 5
	sizeBytes      = 4
	largestRequest = 1 << 20
	largestReply   = 64 << 20 // above a redraw of the largest screen
)

func encodeFrame(kind frameKind, data []byte) []byte {
	out := make([]byte, 0, headerSize+len(data))
	out = append(out, byte(kind))
	out = binary.LittleEndian.AppendUint32(out, uint32(len(data)))
	return append(out, data...)
}

func writeFrame(to io.Writer, kind frameKind, data []byte) error {
	_, err := to.Write(encodeFrame(kind, data))
	return err
}

// read replaces the frame with the next, and reuses its memory.
func (f *frame) read(from io.Reader, limit int) error {
	var header [headerSize]byte
	if _, err := io.ReadFull(from, header[:]); err != nil {
		return err
	}
	n := int(binary.LittleEndian.Uint32(header[1:]))
	if n > limit {
		return fmt.Errorf("a frame of %d bytes is too long", n)
	}
	if n > cap(f.data) {
		f.data = make([]byte, n)
	}
	f.kind = frameKind(header[0])
	f.data = f.data[:n]
	_, err := io.ReadFull(from, f.data)
	return err
}

func encodeSize(size screen.Size) []byte {
	data := binary.LittleEndian.AppendUint16(nil, uint16(size.Columns))
	return binary.LittleEndian.AppendUint16(data, uint16(size.Rows))
}

// decodeSize takes a terminal that does not know its size to be of the commonest.
func decodeSize(data []byte) screen.Size {
	var size screen.Size
	if len(data) >= sizeBytes {
		size = screen.Size{Columns: int(binary.LittleEndian.Uint16(data)), Rows: int(binary.LittleEndian.Uint16(data[2:]))}
	}
	if size.Columns == 0 || size.Rows == 0 {
		return screen.Size{Columns: 80, Rows: 24}
	}
	return size
}
