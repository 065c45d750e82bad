//go:build darwin || likemac

package proc

import (
	"bytes"
	"encoding/binary"
	"strings"
)

// parseProcArgs takes the environment from macOS's kern.procargs2: a count of arguments, the
// program's path, NULs, the arguments, and then the environment. For a system program, it ends
// after the arguments.
func parseProcArgs(raw []byte) []string {
	const countSize = 4
	if len(raw) < countSize {
		return nil
	}
	count := int(binary.NativeEndian.Uint32(raw))
	_, rest, _ := bytes.Cut(raw[countSize:], []byte{0})
	words := strings.Split(strings.TrimLeft(string(rest), "\x00"), "\x00")
	return words[min(count, len(words)):]
}
