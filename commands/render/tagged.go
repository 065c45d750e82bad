package render

import (
	"bytes"
	"io"
)

// Tagged is a writer that starts each line with a tag and a tab. It holds nothing back, so a
// line may be of any length.
type Tagged struct {
	to      io.Writer
	prefix  string
	midLine bool
}

// NewTagged returns a Tagged. With no tag it only knows where lines end.
func NewTagged(to io.Writer, s Screen, tag *string) *Tagged {
	t := &Tagged{to: to}
	switch {
	case tag == nil:
	case s.Terminal:
		t.prefix = Clean(*tag) + "\t"
	default:
		t.prefix = *tag + "\t"
	}
	return t
}

func (t *Tagged) Write(data []byte) (int, error) {
	if t.prefix == "" && len(data) > 0 {
		t.midLine = data[len(data)-1] != '\n'
		return t.to.Write(data)
	}
	for line := range bytes.Lines(data) {
		if !t.midLine {
			if _, err := io.WriteString(t.to, t.prefix); err != nil {
				return 0, err
			}
		}
		if _, err := t.to.Write(line); err != nil {
			return 0, err
		}
		t.midLine = line[len(line)-1] != '\n'
	}
	return len(data), nil
}

// EndLine adds the newline that the last line lacks, if it does.
func (t *Tagged) EndLine() error {
	if !t.midLine {
		return nil
	}
	t.midLine = false
	_, err := io.WriteString(t.to, "\n")
	return err
}
