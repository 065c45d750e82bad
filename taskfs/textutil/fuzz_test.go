package textutil

import (
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

// FuzzPlain checks that no control character is left, that plain text is unchanged, and that it
// does not matter how the input is cut up.
func FuzzPlain(f *testing.F) {
	for _, seed := range []string{
		"plain\ttext\n", "\x1b[31mred\x1b[0m", "10%\r50%\r100%\n", "a\r\nb", "\x1b]0;title\a", "\x1b]8;;url\x1b\\link", "\u009b2J", "£\xc2", "\x1b[",
		"\xc2\x13\x9b2J", "more than eight\nbytes of text\x7f, a £ and\ta \u0085 among them\x1f.......",
	} {
		f.Add(seed, uint8(1))
	}
	steers := func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }
	f.Fuzz(func(t *testing.T, text string, piece uint8) {
		clean := PlainText(text)
		switch {
		case strings.ContainsFunc(clean, steers):
			t.Fatalf("%q leaves a control character in %q", text, clean)
		case !strings.ContainsFunc(text, steers) && utf8.ValidString(text) && clean != text:
			t.Fatalf("the plain text %q became %q", text, clean)
		case strings.Count(clean, "\n") != strings.Count(text, "\n"):
			t.Fatalf("%q has other lines than %q", clean, text)
		case PlainText(clean) != clean:
			t.Fatalf("%q changes again, to %q", clean, PlainText(clean))
		}
		var bytewise strings.Builder
		slow := NewPlain(&bytewise)
		for _, c := range []byte(text) {
			slow.take(c)
		}
		if _ = slow.Flush(); bytewise.String() != clean {
			t.Fatalf("%q gives %q a byte at a time, and %q in runs", text, bytewise.String(), clean)
		}
		var pieced strings.Builder
		plain := NewPlain(&pieced)
		for part := range slices.Chunk([]byte(text), int(piece)+1) {
			_, _ = plain.Write(part)
		}
		if _ = plain.Flush(); pieced.String() != clean {
			t.Fatalf("%q gives %q in pieces, and %q whole", text, pieced.String(), clean)
		}
	})
}
