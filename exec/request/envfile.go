package request

import (
	"fmt"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
	"tasks/taskfs/units"
)

// The parser is our own because joho/godotenv (v1.5.1) will not do. Its errors name no line, and
// quote the file, secrets and all. It expands only the file's own variables, and empties any
// other $NAME, even in a password.

// ReadEnvFile returns the NAME=VALUE settings of a .env file. Its errors name a line, and
// never show it, since such files hold secrets.
func (f Files) ReadEnvFile(name string) ([]string, error) {
	f.Stdin = nil // a batch or the command may be reading it
	data, err := f.ReadAll(name, "file", task.MaxCommandBytes)
	if err != nil {
		return nil, err
	}
	settings, err := parseEnvFile(data, os.LookupEnv)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", textutil.Quote(name), err)
	}
	return settings, nil
}

// envParser reads a .env file.
type envParser struct {
	lines     []string // those still to be read
	values    map[string]string
	inherited func(name string) (string, bool)
	size      int // of the values so far, which references can multiply
}

func parseEnvFile(data []byte, inherited func(string) (string, bool)) ([]string, error) {
	p := &envParser{values: map[string]string{}, inherited: inherited}
	for _, line := range textutil.RawLines(data) {
		p.lines = append(p.lines, line)
	}
	total := len(p.lines)
	var settings []string
	for len(p.lines) > 0 {
		line := textutil.Uncomment(p.nextLine())
		number := total - len(p.lines)
		if strings.TrimSpace(line) == "" {
			continue
		}
		name, value, err := p.setting(line)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
		p.values[name] = value
		settings = append(settings, name+"="+value)
	}
	return task.MergeEnv(settings), nil
}

func (p *envParser) nextLine() string {
	line := p.lines[0]
	p.lines = p.lines[1:]
	return line
}

func (p *envParser) setting(line string) (name, value string, err error) {
	left, right, found := strings.Cut(line, "=")
	words := strings.Fields(left)
	if len(words) == 2 && words[0] == "export" {
		words = words[1:]
	}
	if !found || len(words) != 1 || !isVariableName(words[0]) {
		return "", "", fault.Invalidf("it is not NAME=VALUE")
	}
	value, err = p.value(right)
	switch {
	case err != nil:
		return "", "", err
	case !utf8.ValidString(value) || strings.ContainsRune(value, 0):
		return "", "", fault.Invalidf("the value is not text").Hintf("save the file as UTF-8")
	}
	return words[0], value, nil
}

// isVariableName allows the dots and dashes of Java's and npm's settings.
func isVariableName(name string) bool {
	return nameLength(strings.NewReplacer(".", "_", "-", "_").Replace(name)) == len(name)
}

// nameLength is the length of the shell variable's name that text starts with.
func nameLength(text string) int {
	for i, c := range []byte(text) {
		isLetter := c == '_' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
		if !isLetter && (i == 0 || c < '0' || c > '9') {
			return i
		}
	}
	return len(text)
}

func (p *envParser) value(text string) (string, error) {
	bare := strings.TrimLeftFunc(text, unicode.IsSpace)
	opening, _ := utf8.DecodeRuneInString(bare)
	switch opening {
	case '\'':
		return p.quoted(bare[1:], '\'')
	case '"':
		inner, err := p.quoted(bare[1:], '"')
		if err != nil {
			return "", err
		}
		return p.expand(inner, `nrt"\$`)
	case '“', '‘', '„':
		return "", fault.Invalidf("the value is in typographic quotes").Hintf(`use ' or "`)
	}
	return p.expand(strings.TrimSpace(cutComment(text)), "$")
}

// cutComment drops all from a # that follows a space.
func cutComment(text string) string {
	afterSpace := false
	for i, r := range text {
		if r == '#' && afterSpace {
			return text[:i]
		}
		afterSpace = unicode.IsSpace(r)
	}
	return text
}

// quoted returns what stands before the closing quote, which may be on a later line.
func (p *envParser) quoted(line string, quote byte) (string, error) {
	var inner strings.Builder
	end := closingQuote(line, quote)
	for end < 0 {
		if len(p.lines) == 0 {
			return "", fault.Invalidf("its %c is never closed", quote)
		}
		inner.WriteString(line + "\n")
		line = p.nextLine()
		end = closingQuote(line, quote)
	}
	if after := strings.TrimSpace(line[end+1:]); after != "" && after[0] != '#' {
		return "", fault.Invalidf("there is more after its closing %c", quote).Hintf("put the whole value in one pair of quotes")
	}
	return inner.String() + line[:end], nil
}

func closingQuote(line string, quote byte) int {
	for i := 0; i < len(line); i++ {
		switch {
		case line[i] == quote:
			return i
		case line[i] == '\\' && quote == '"':
			i++
		}
	}
	return -1
}

// expand replaces references to variables, and a backslash before one of the given characters.
func (p *envParser) expand(text, escapable string) (string, error) {
	var value strings.Builder
	for text != "" {
		piece, length := text[:1], 1
		switch {
		case text[0] == '\\' && len(text) > 1 && strings.Contains(escapable, text[1:2]):
			piece, length = unescape(text[1]), 2
		case strings.HasPrefix(text, "${"):
			var err error
			piece, length, err = p.bracedReference(text)
			if err != nil {
				return "", err
			}
		case text[0] == '$':
			piece, length = p.bareReference(text)
		}
		p.size += len(piece)
		if p.size > task.MaxCommandBytes {
			return "", fault.Invalidf("the values are longer than %s together", units.Size(task.MaxCommandBytes))
		}
		value.WriteString(piece)
		text = text[length:]
	}
	return value.String(), nil
}

func unescape(c byte) string {
	switch c {
	case 'n':
		return "\n"
	case 'r':
		return "\r"
	case 't':
		return "\t"
	}
	return string(c)
}

// bracedReference reads ${NAME} or ${NAME:-DEFAULT}.
func (p *envParser) bracedReference(text string) (value string, length int, err error) {
	inner, _, closed := strings.Cut(text[len("${"):], "}")
	name, fallback, _ := strings.Cut(inner, ":-")
	if !closed || name == "" || nameLength(name) < len(name) || strings.Contains(fallback, "$") {
		return "", 0, fault.Invalidf("a reference must be ${NAME} or ${NAME:-TEXT}").Hintf("single quotes keep a $ as it is")
	}
	value, _ = p.lookUp(name) // one that is not set is empty, as in a shell
	if value == "" {
		value = fallback
	}
	return value, len("${}") + len(inner), nil
}

// bareReference reads $NAME. With no such variable it is more likely part of a password, and stays.
func (p *envParser) bareReference(text string) (value string, length int) {
	length = 1 + nameLength(text[1:])
	if value, set := p.lookUp(text[1:length]); set {
		return value, length
	}
	return text[:length], length
}

func (p *envParser) lookUp(name string) (string, bool) {
	if value, set := p.values[name]; set {
		return value, true
	}
	return p.inherited(name)
}
