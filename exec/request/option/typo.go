package option

import (
	"strings"

	"github.com/xrash/smetrics"
)

// IsTypo reports whether a name that a user chose looks like a mistyping of another. It is stricter
// than Nearest, whose word is known to be wrong: gpu0 and gpu1, or a and b, are different on purpose.
func IsTypo(name, other string) bool {
	name = strings.ToLower(name)
	other = strings.ToLower(other)
	stem := func(word string) string { return strings.TrimRight(word, "0123456789") }
	switch {
	case name == other:
		return true
	case min(len(name), len(other)) < 2, max(len(name), len(other)) < 3:
		return false
	case stem(name) == stem(other):
		return false
	}
	edits := smetrics.WagnerFischer(name, other, 1, 1, 1)
	return edits == 1 || edits == 2 && isAnagram(name, other)
}
