package project

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"tasks/taskfs/fault"
	"tasks/taskfs/textutil"
)

// setting is one key of a TOML document, whether a header, a dotted key or an inline table led to it.
type setting struct {
	path  []string
	value string // JSON
	line  int
}

// emptyTable is the value of a table. Its keys follow as settings of their own.
const emptyTable = "{}"

func (s setting) isTable() bool { return s.value == emptyTable }

const (
	maxDepth    = 4 // tasks.NAME.env.VARIABLE
	maxSettings = 10_000
)

// flattener walks the parser's syntax tree, since a decoded document has lost its order, its
// lines and the spelling of its numbers.
type flattener struct {
	parser   unstable.Parser
	settings []setting
	line     int // of the last key
	offset   int // of the last key
}

// flattenTOML returns a document's settings in order, or an error and its line.
func flattenTOML(data []byte) (settings []setting, line int, err error) {
	lines := unfencedLines(data)
	text := []byte(strings.Join(lines, "\n"))
	f := &flattener{line: 1}
	if err := f.walk(text); err != nil {
		return nil, f.line, err
	}
	// The decoder stops where the parser did, and also finds a key that is defined twice.
	err = toml.Unmarshal(text, new(map[string]any))
	if err == nil {
		return f.settings, 0, nil
	}
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		f.line, _ = syntax.Position()
	}
	problem := fault.Invalidf("it is not valid TOML: %s", strings.TrimPrefix(err.Error(), "toml: "))
	if f.line <= len(lines) && strings.ContainsAny(lines[f.line-1], "\u00a0“”‘’") {
		return nil, f.line, problem.Hintf("the line has a no-break space or typographic quotes, which must be plain ones")
	}
	return nil, f.line, problem
}

// unfencedLines blanks the fence of a pasted code block. One further in may be part of a string.
func unfencedLines(data []byte) (lines []string) {
	for _, line := range textutil.RawLines(data) {
		lines = append(lines, line)
	}
	if len(lines) > 1 && strings.HasPrefix(lines[0], "```") && lines[len(lines)-1] == "```" {
		lines[0] = ""
		lines[len(lines)-1] = ""
	}
	return lines
}

func (f *flattener) walk(text []byte) (err error) {
	var header []string
	f.parser.Reset(text)
	for err == nil && f.parser.NextExpression() {
		node := f.parser.Expression()
		switch node.Kind {
		case unstable.KeyValue:
			err = f.keyValue(header, node)
		case unstable.Table:
			header = f.path(nil, node)
			err = f.add(header, emptyTable)
		default:
			f.path(nil, node)
			err = fault.Invalidf("a table takes one pair of brackets").Hintf(tableHint)
		}
	}
	return err
}

// path adds a node's key to a prefix, and moves on to its line.
func (f *flattener) path(prefix []string, node *unstable.Node) []string {
	path := slices.Clone(prefix)
	for key := node.Key(); key.Next(); {
		path = append(path, string(key.Node().Data))
		offset := int(key.Node().Raw.Offset)
		f.line += strings.Count(string(f.parser.Data()[f.offset:offset]), "\n")
		f.offset = offset
	}
	return path
}

func (f *flattener) keyValue(prefix []string, node *unstable.Node) error {
	path := f.path(prefix, node)
	value := node.Value()
	if value.Kind != unstable.InlineTable {
		return f.add(path, toJSON(value))
	}
	err := f.add(path, emptyTable)
	for member := value.Children(); err == nil && member.Next(); {
		err = f.keyValue(path, member.Node())
	}
	return err
}

func (f *flattener) add(path []string, value string) error {
	switch {
	case len(path) > maxDepth:
		return fault.Invalidf("unknown key %s", textutil.Quote(strings.Join(path, "."))).Hintf("a name with a dot in it needs quotes")
	case len(f.settings) == maxSettings:
		return fault.Invalidf("a project holds at most %d keys", maxSettings)
	}
	f.settings = append(f.settings, setting{path, value, f.line})
	return nil
}

func toJSON(node *unstable.Node) string {
	if node.Kind != unstable.Array {
		return scalarToJSON(node)
	}
	var items []string
	for item := node.Children(); item.Next(); {
		items = append(items, scalarToJSON(item.Node()))
	}
	return "[" + strings.Join(items, ",") + "]"
}

// scalarToJSON keeps a number as it was typed, so that a version 3.10 does not become 3.1.
func scalarToJSON(node *unstable.Node) string {
	text := string(node.Data)
	switch node.Kind {
	case unstable.Array, unstable.InlineTable:
		return emptyTable // no option takes one inside an array, and each says so
	case unstable.Bool:
		return text
	case unstable.Integer, unstable.Float:
		return quoteJSON(strings.ReplaceAll(text, "_", ""))
	default:
		return quoteJSON(text)
	}
}

func quoteJSON(text string) string {
	quoted, _ := json.Marshal(text) // a string always encodes
	return string(quoted)
}
