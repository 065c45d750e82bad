//go:build darwin || likemac

package proc

import (
	"encoding/binary"
	"slices"
	"testing"
)

func TestAnArgumentIsNoMark(t *testing.T) {
	twoArguments := string(binary.NativeEndian.AppendUint32(nil, 2)) + "/bin/grep\x00\x00\x00grep\x00A=1\x00"
	for raw, want := range map[string][]string{
		twoArguments + "B=2": {"B=2"},
		twoArguments:         {""},
		twoArguments[:9]:     nil,
		"":                   nil,
	} {
		if got := parseProcArgs([]byte(raw)); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", raw, got, want)
		}
	}
}
