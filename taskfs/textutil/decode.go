package textutil

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"unicode/utf16"
)

func decodeText(data []byte) string {
	order, _ := utf16Order(data)
	if order == nil || len(data)%2 != 0 {
		return string(data)
	}
	return fromUTF16(data, order)
}

// utf16Order is nil unless data opens as UTF-16 does: with a byte order mark, or an ASCII character.
func utf16Order(data []byte) (order binary.ByteOrder, marked bool) {
	switch {
	case len(data) < 2:
		return nil, false
	case data[0] == 0xff && data[1] == 0xfe:
		return binary.LittleEndian, true
	case data[0] == 0xfe && data[1] == 0xff:
		return binary.BigEndian, true
	case data[0] != 0 && data[1] == 0:
		return binary.LittleEndian, false
	case data[0] == 0 && data[1] != 0:
		return binary.BigEndian, false
	}
	return nil, false
}

func fromUTF16(data []byte, order binary.ByteOrder) string {
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = order.Uint16(data[2*i:])
	}
	return string(utf16.Decode(units))
}

// Decoder reads lines of UTF-8 or UTF-16 as UTF-8, and passes on whatever has arrived. It
// waits for the first two bytes.
func Decoder(input io.Reader) io.Reader {
	buffered := bufio.NewReader(input)
	if _, err := buffered.Peek(2); err != nil { // the input is over, and a terminal must not be asked again
		return io.MultiReader(io.LimitReader(buffered, int64(buffered.Buffered())), failedReader{err})
	}
	opening, _ := buffered.Peek(buffered.Buffered()) // that much is there
	order, marked := utf16Order(opening)
	// With no mark and no newline, it is more likely a list with NULs between its letters.
	if order == nil || !marked && !bytes.Contains(opening, []byte("\x00\n")) {
		return buffered
	}
	return &utf16Reader{from: buffered, order: order}
}

type failedReader struct{ err error }

func (r failedReader) Read([]byte) (int, error) { return 0, r.err }

type utf16Reader struct {
	from    *bufio.Reader
	order   binary.ByteOrder
	decoded []byte
}

func (r *utf16Reader) Read(into []byte) (int, error) {
	if len(r.decoded) == 0 {
		character := make([]byte, 2, 4)
		if _, err := io.ReadFull(r.from, character); err != nil {
			return 0, err
		}
		if utf16.IsSurrogate(rune(r.order.Uint16(character))) {
			character = character[:4]
			if _, err := io.ReadFull(r.from, character[2:]); err != nil {
				return 0, err
			}
		}
		r.decoded = []byte(fromUTF16(character, r.order))
	}
	n := copy(into, r.decoded)
	r.decoded = r.decoded[n:]
	return n, nil
}
