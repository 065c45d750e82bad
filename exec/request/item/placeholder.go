package item

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// Placeholder is a part of a text that stands for an item.
type Placeholder struct {
	Start, End int
	IsIndex    bool // it stands for the item's number

	list int    // from 1, or 0 for all of them
	part string // of a path: "", ".", "/", "//" or "/."
}

var placeholderPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\{(?:#|([1-9][0-9]{0,3})?(\.|/|//|/\.)?)\}`)
})

// Find lists the placeholders of a text, for items of the given width. It leaves alone a shell's
// ${1} and ${#}, and a number that no list has, as in the regular expression [0-9]{4}.
func Find(text string, width int) (found []Placeholder) {
	for _, match := range placeholderPattern().FindAllStringSubmatchIndex(text, -1) {
		group := func(n int) string { return text[max(match[2*n], 0):max(match[2*n+1], 0)] }
		p := Placeholder{Start: match[0], End: match[1], IsIndex: group(0) == "{#}", part: group(2)}
		p.list, _ = strconv.Atoi(group(1)) // no number is 0
		isParameter := strings.HasSuffix(text[:p.Start], "$") && (p.IsIndex || p.list > 0)
		if p.list <= width && !isParameter {
			found = append(found, p)
		}
	}
	return found
}

// Values is what the placeholder stands for. Only one with no number can have several.
func (p Placeholder) Values(it Item) []string {
	if p.IsIndex {
		return []string{strconv.Itoa(it.Index)}
	}
	values := it.Values
	if p.list > 0 {
		values = values[p.list-1 : p.list]
	}
	parts := make([]string, len(values))
	for i, value := range values {
		parts[i] = partOf(value, p.part)
	}
	return parts
}

// partOf goes by spelling alone, and so differs from package path, which tidies.
func partOf(path, part string) string {
	base := path[strings.LastIndexByte(path, '/')+1:]
	extension := ""
	if dot := strings.LastIndexByte(base, '.'); dot >= 0 {
		extension = base[dot:]
	}
	switch part {
	case ".":
		return strings.TrimSuffix(path, extension)
	case "/":
		return base
	case "/.":
		return strings.TrimSuffix(base, extension)
	case "//":
		return dirname(path)
	}
	return path
}

// dirname is dirname(1).
func dirname(path string) string {
	dir := strings.TrimRight(path, "/")
	dir = strings.TrimRight(dir[:strings.LastIndexByte(dir, '/')+1], "/")
	switch {
	case dir != "":
		return dir
	case strings.HasPrefix(path, "/"):
		return "/"
	}
	return "."
}
