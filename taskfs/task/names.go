package task

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"unicode"
	"unicode/utf8"

	"tasks/taskfs/fault"
	"tasks/taskfs/textutil"
)

// DefaultOwner is the owner of a caller who names none.
const DefaultOwner = "default"

// Key identifies a task within a root: its owner and id, each as a FileName,
// joined by a slash.
type Key string

// KeyOf is the key of an owner's task.
func KeyOf(owner, id string) Key { return Key(FileName(owner) + "/" + FileName(id)) }

// Split returns the file names of the owner and the id.
func (k Key) Split() (owner, id string) {
	owner, id, _ = strings.Cut(string(k), "/")
	return owner, id
}

// FileName maps any text to one path element that cannot leave its directory,
// and that differs from every other even where letter case is ignored. Plain
// lower-case names stay as they are; others gain a digest.
func FileName(text string) string {
	if isFileName(text) {
		return text
	}
	safe := strings.Map(func(r rune) rune {
		r = unicode.ToLower(r)
		if isIDChar(r) {
			return r
		}
		return '_'
	}, text)
	sum := sha256.Sum256([]byte(text))
	return strings.TrimLeft(safe[:min(len(safe), 40)], ".") + "~" + hex.EncodeToString(sum[:10])
}

func isFileName(text string) bool {
	for _, c := range []byte(text) {
		if (c < 'a' || c > 'z') && (c < '0' || c > '9') && c != '.' && c != '_' && c != '-' {
			return false
		}
	}
	return text != "" && text[0] != '.' && len(text) <= MaxNameLength
}

func isIDChar(r rune) bool {
	return r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r) || r == '.' || r == '_' || r == '-')
}

// Last stands for an owner's newest task, wherever a task is named.
const Last = "@"

// CheckID accepts an id that a caller chose.
func CheckID(id string) error {
	if err := CheckName("id", id); err != nil {
		return err
	}
	if strings.ContainsFunc(id, func(r rune) bool { return !isIDChar(r) }) || id == "." || id == ".." {
		return fault.Invalidf("%s cannot be an id", textutil.Quote(id)).Hintf("use letters, digits and ._-")
	}
	return nil
}

// CheckName accepts one short line of text as the name of the given kind of thing.
func CheckName(kind, name string) error {
	switch {
	case strings.TrimSpace(name) == "":
		return fault.Invalidf("the %s is blank", kind)
	case utf8.RuneCountInString(name) > MaxNameLength:
		return fault.Invalidf("the %s is longer than %d characters", kind, MaxNameLength)
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return fault.Invalidf("the %s %s holds a control character or invalid UTF-8", kind, textutil.Quote(name))
	}
	return nil
}

// CheckVariable accepts NAME=VALUE. Its error never repeats the value.
func CheckVariable(setting string) error {
	name, _, found := strings.Cut(setting, "=")
	if !found || name == "" || strings.ContainsRune(setting, 0) {
		return fault.Invalidf("an environment variable must be written NAME=VALUE")
	}
	return nil
}
