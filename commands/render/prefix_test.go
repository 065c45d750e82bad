package render

import (
	"io"
	"strings"
	"testing"
)

func TestPrefixedProgress(t *testing.T) {
	for _, c := range []struct {
		name   string
		shared destination
		writes []string // each starts with the letter of its writer
		want   string
	}{
		{"not live", destination{}, []string{"a1\r2", "bx\n", "a\n"}, "b|x\na|1\r2\n"},
		{"frames that end in a return", destination{live: true}, []string{"a1\r", "a2\r", "a\n"}, "a|1\ra|2\n"},
		{"a frame in pieces", destination{live: true}, []string{"a\r1", "a0", "bx\n", "a%\n"}, "a|10\nb|x\na|10%\n"},
		{"a line that another has ended", destination{live: true}, []string{"a1\r", "bx\n", "a\n"}, "a|1\nb|x\n"},
		{"CR LF", destination{live: true}, []string{"a1\r\n\r\n"}, "a|1\r\na|\r\n"},
		{"a terminal", destination{live: true, erases: true}, []string{"a\r1", "bx\n", "a\n"}, "a|1\r\x1b[Kb|x\na|1\n"},
	} {
		var got strings.Builder
		c.shared.to = &got
		writers := map[byte]*Prefixed{'a': {destination: &c.shared, prefix: "a|"}, 'b': {destination: &c.shared, prefix: "b|"}}
		for _, write := range c.writes {
			if _, err := io.WriteString(writers[write[0]], write[1:]); err != nil {
				t.Fatal(err)
			}
		}
		if got.String() != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got.String(), c.want)
		}
	}
}
