package commands

import (
	"fmt"

	"tasks/taskfs/textutil"

	"github.com/tidwall/gjson"
)

// structured reports whether the caller wants JSON, or a field of it.
func (a *app) structured() bool { return a.json || a.field != "" }

// show prints a document as JSON if that is wanted, and otherwise calls text. Errors in
// writing stay in a.out, and come out when it is flushed.
func show[T any](a *app, document T, text func()) error {
	if !a.structured() {
		text()
		return nil
	}
	line, err := textutil.JSONLine(document)
	if err == nil {
		a.printJSON(line)
	}
	return err
}

// silent is the text of a verb that has nothing to say when it succeeds.
func silent() {}

func (a *app) printJSON(line []byte) {
	if a.field == "" {
		_, _ = a.out.Write(line)
		return
	}
	switch value := gjson.GetBytes(line, a.field); {
	case value.Type == gjson.String:
		a.println(value.Str)
	case value.Exists():
		a.println(value.Raw)
	}
}

func (a *app) println(text string) { _, _ = fmt.Fprintln(a.out, text) }
