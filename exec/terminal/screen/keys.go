package screen

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The modifiers, as xterm numbers them.
const (
	shift = 1 << iota
	meta
	ctrl
)

const backTab = "\x1b[Z"

// Keys is what pressing the named keys sends to the program.
func (s *Screen) Keys(names []string) []byte {
	applicationCursor := s.current().modes.private[modeCursorKeys]
	var typed []byte
	for _, name := range names {
		typed = append(typed, Key(name, applicationCursor)...)
	}
	return typed
}

// Key is what a key sends, given its name in tmux. As there, a word that names no key is text.
func Key(name string, applicationCursor bool) string {
	base, modifiers := cutModifiers(name)
	if sequence := functionKey(strings.ToLower(base), modifiers, applicationCursor); sequence != "" {
		return sequence
	}
	r, ok := characterKey(base)
	if ok && modifiers&ctrl != 0 {
		r, ok = withControl(r)
	}
	if !ok {
		return name
	}
	key := string(r)
	if modifiers&shift != 0 && r == '\t' {
		key = backTab
	} else if modifiers&shift != 0 {
		key = string(unicode.ToUpper(r))
	}
	if modifiers&meta != 0 {
		return "\x1b" + key
	}
	return key
}

func cutModifiers(name string) (base string, modifiers int) {
	if len(name) == 2 && name[0] == '^' {
		return name[1:], ctrl
	}
	for len(name) > 2 && name[1] == '-' {
		i := strings.IndexRune("smc", unicode.ToLower(rune(name[0])))
		if i < 0 {
			break
		}
		modifiers |= 1 << i
		name = name[2:]
	}
	return name, modifiers
}

func characterKey(name string) (r rune, ok bool) {
	switch strings.ToLower(name) {
	case "enter":
		return '\r', true
	case "tab":
		return '\t', true
	case "space":
		return ' ', true
	case "escape":
		return esc, true
	case "bspace":
		return del, true
	}
	r, n := utf8.DecodeRuneInString(name)
	return r, n == len(name) && r != utf8.RuneError
}

func withControl(r rune) (sent rune, ok bool) {
	switch {
	case r >= '@' && r <= '_' || r >= 'a' && r <= 'z' || r <= ' ':
		return r & 0x1f, true
	case r == '?':
		return del, true
	case r == '/' || r == '-':
		return 0x1f, true
	case r == del:
		return '\b', true
	}
	return 0, false
}

// functionKey is the sequence of a key that is no character, or empty.
func functionKey(name string, modifiers int, applicationCursor bool) string {
	if name == "btab" {
		return backTab
	}
	if i := slices.Index([]string{"up", "down", "right", "left", "end", "home"}, name); i >= 0 {
		return letterKey("ABCDFH"[i], modifiers, applicationCursor)
	}
	if i := slices.Index([]string{"f1", "f2", "f3", "f4"}, name); i >= 0 {
		return letterKey("PQRS"[i], modifiers, true)
	}
	switch number := keyNumber(name); {
	case number == 0:
		return ""
	case modifiers != 0:
		return fmt.Sprintf("\x1b[%d;%d~", number, modifiers+1)
	default:
		return fmt.Sprintf("\x1b[%d~", number)
	}
}

// letterKey is a sequence that ends in a letter. It starts with SS3 in application mode, else with CSI.
func letterKey(letter byte, modifiers int, application bool) string {
	switch {
	case modifiers != 0:
		return fmt.Sprintf("\x1b[1;%d%c", modifiers+1, letter)
	case application:
		return fmt.Sprintf("\x1bO%c", letter)
	}
	return fmt.Sprintf("\x1b[%c", letter)
}

// keyNumber is the number in a key's sequence, or 0.
func keyNumber(name string) int {
	return map[string]int{
		"ic": 2, "insert": 2, "dc": 3, "delete": 3, "ppage": 5, "pageup": 5, "pgup": 5, "npage": 6, "pagedown": 6, "pgdn": 6,
		"f5": 15, "f6": 17, "f7": 18, "f8": 19, "f9": 20, "f10": 21, "f11": 23, "f12": 24,
	}[name]
}
