package settings

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tasks/taskfs/textutil"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// TOML is TOML. What it writes are strings and lists of them, which JSON spells alike.
type TOML struct{}

func decodeTOML(text string) (tables map[string]any, err error) {
	err = toml.Unmarshal([]byte(text), &tables)
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := syntax.Position()
		return nil, fmt.Errorf("line %d, column %d: %s", line, column, strings.TrimPrefix(err.Error(), "toml: "))
	}
	return tables, err
}

func (TOML) check(text string) error {
	_, err := decodeTOML(text)
	return err
}

func (TOML) get(text string, path Path) (json.RawMessage, error) {
	root, err := decodeTOML(text)
	if err != nil {
		return nil, err
	}
	var value any = root
	for depth, key := range path {
		switch container := value.(type) {
		case map[string]any:
			value = container[key]
		case []any:
			i, ok := index(key, len(container))
			if !ok {
				return nil, errShape(path[:depth])
			}
			value = container[i]
		default:
			return nil, errShape(path[:depth])
		}
		if value == nil {
			return nil, nil
		}
	}
	return textutil.JSON(value)
}

// place is where a value stands in the text.
type place struct {
	path       Path
	kind       unstable.Kind
	start, end int
	section    Path // the header above it
}

// outline lists a document's headers, its values, and the strings in its lists, in order.
func outline(text string) (places []place) {
	var parser unstable.Parser
	parser.Reset([]byte(text))
	var section Path
	for parser.NextExpression() {
		node := parser.Expression()
		if node.Kind == unstable.KeyValue {
			places = append(places, placesOf(text, node, section, section)...)
			continue
		}
		keys, end := keysOf(node)
		section = keys
		if node.Kind == unstable.ArrayTable {
			section = section.At("[]") // so that no path leads into it
		}
		places = append(places, place{section, unstable.Table, end, end, section})
	}
	return places
}

func placesOf(text string, pair *unstable.Node, table, section Path) []place {
	keys, keyEnd := keysOf(pair)
	path := table.At(keys...)
	start := len(text) - len(strings.TrimLeft(text[keyEnd:], " \t="))
	value := pair.Value()
	places := []place{{path, value.Kind, start, endOf(pair), section}}
	children := value.Children()
	for i := 0; children.Next(); i++ {
		switch child := children.Node(); child.Kind {
		case unstable.KeyValue:
			places = append(places, placesOf(text, child, path, section)...)
		case unstable.String:
			places = append(places, place{path.Index(i), child.Kind, int(child.Raw.Offset), endOf(child), section})
		}
	}
	return places
}

func endOf(node *unstable.Node) int { return int(node.Raw.Offset + node.Raw.Length) }

func keysOf(node *unstable.Node) (keys Path, end int) {
	for key := node.Key(); key.Next(); {
		keys = append(keys, string(key.Node().Data))
		end = endOf(key.Node())
	}
	return keys, end
}

// lastPlace returns the last place that matches.
func lastPlace(places []place, matches func(place) bool) (place, bool) {
	for _, p := range slices.Backward(places) {
		if matches(p) {
			return p, true
		}
	}
	return place{}, false
}

func (TOML) set(text string, path Path, value json.RawMessage) (edit, error) {
	places := outline(text)
	table := path[:len(path)-1]
	pair := func(from Path) string { return dotted(path[len(from):]) + " = " + string(value) }

	if old, ok := lastPlace(places, func(p place) bool { return slices.Equal(p.path, path) }); ok {
		return edit{{old.start, old.end, string(value)}}, nil
	}
	// An inline table can only be extended between its braces.
	if inline, ok := lastPlace(places, func(p place) bool { return p.kind == unstable.InlineTable && table.within(p.path) }); ok {
		addition := " " + pair(inline.path)
		if slices.ContainsFunc(places, func(p place) bool { return len(p.path) > len(inline.path) && p.path.within(inline.path) }) {
			addition += ","
		}
		return edit{insertion(inline.start+1, addition)}, nil
	}
	// A table that a header or dotted keys have opened cannot be opened again.
	if sibling, ok := lastPlace(places, func(p place) bool { return p.path.within(table) && table.within(p.section) }); ok {
		return edit{insertion(endOfLine(text, endOfExpression(places, sibling)), "\n"+pair(sibling.section))}, nil
	}
	return edit{insertion(len(text), separator(text)+"["+dotted(table)+"]\n"+pair(table)+"\n")}, nil
}

func (TOML) add(text string, list Path, value json.RawMessage) (edit, error) {
	last, ok := lastPlace(outline(text), func(p place) bool { return p.path.within(list) })
	switch {
	case ok && last.kind == unstable.Array: // it is empty
		return edit{insertion(last.start+1, string(value))}, nil
	case ok && last.kind == unstable.String:
		return edit{insertion(last.end, ", "+string(value))}, nil
	}
	return nil, errShape(list)
}

// endOfExpression is the end of the outermost value that holds a place.
func endOfExpression(places []place, inner place) int {
	outermost := slices.IndexFunc(places, func(p place) bool { return p.start <= inner.start && inner.end <= p.end })
	return places[outermost].end
}

func endOfLine(text string, offset int) int {
	if i := strings.IndexAny(text[offset:], "\r\n"); i >= 0 {
		return offset + i
	}
	return len(text)
}

// separator puts a blank line between the text and a new table.
func separator(text string) string {
	switch {
	case text == "":
		return ""
	case strings.HasSuffix(text, "\n"):
		return "\n"
	}
	return "\n\n"
}

func dotted(keys Path) string {
	const bare = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	words := slices.Clone(keys)
	for i, key := range words {
		if key == "" || strings.Trim(key, bare) != "" {
			words[i] = quote(key)
		}
	}
	return strings.Join(words, ".")
}
