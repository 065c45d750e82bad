package textutil

import (
	"strings"
	"testing"
)

func TestUnfinished(t *testing.T) {
	for _, c := range []struct{ done, unfinished string }{
		{"", ""},
		{"a€", ""},
		{"a", "\xe2\x82"},
		{"a\xff", ""},
		{"a", "\x1b"},
		{"a", "\x1b[3"},
		{"a\x1b[31m", ""},
		{"\x1b[31m", "\xf0\x9d\x84"},
		{"a", "\x1b("},
		{"a", "\x1b]0;title €"},
		{"a", "\x1b]8;;url\x1b"},
		{"a\x1b]8;;url\x1b\\", ""},
		{"a\x1b]0;title\a", ""},
		{"a\x1b]0;broken\nb", ""},
		{"a\x1b]" + strings.Repeat("x", MaxUnfinished), ""},
	} {
		if got := Unfinished([]byte(c.done + c.unfinished)); got != len(c.unfinished) {
			t.Errorf("%.40q has %d unfinished bytes, want %d", c.done+c.unfinished, got, len(c.unfinished))
		}
	}
}
