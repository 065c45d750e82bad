package fault

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Phrase is an argument of a format that holds the tool's own words, and none of a user's.
type Phrase string

// template is a message with the tool's words still apart from what a user gave.
type template struct {
	format string
	args   []any
}

func (t template) render(reword func(string) string) string {
	args := slices.Clone(t.args)
	for i, arg := range args {
		switch arg := arg.(type) {
		case Phrase:
			args[i] = reword(string(arg))
		case error:
			args[i] = Reword(arg, reword)
		}
	}
	return fmt.Errorf(reword(t.format), args...).Error()
}

// Reword passes the tool's own words in an error and its hint through a function, for a caller
// who has other names for things. What a user gave stays as it is. The result has the code of
// the original, and no cause.
func Reword(err error, reword func(string) string) error {
	if parts := Parts(err); len(parts) > 1 {
		for i, part := range parts {
			parts[i] = Reword(part, reword)
		}
		return errors.Join(parts...)
	}
	original, ok := errors.AsType[*Error](err)
	if !ok {
		return err
	}
	message := strings.Replace(err.Error(), original.Error(), original.message.render(reword), 1)
	reworded := Errorf(original.Code, "%s", message)
	if original.hint.format == "" {
		return reworded.Hintf("%s", HintOf(err))
	}
	return reworded.Hintf("%s", original.hint.render(reword))
}
