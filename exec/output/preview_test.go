package output

import (
	"strings"
	"testing"

	"tasks/taskfs/tasklog"
)

// logOf writes pieces to stdout and stderr in turn.
func logOf(t testing.TB, pieces ...string) *tasklog.Log {
	dir := t.TempDir()
	w := tasklog.NewWriter(dir, 0)
	for i, piece := range pieces {
		w.Write(tasklog.Stream(i%2), []byte(piece))
	}
	w.Close()
	log, err := tasklog.OpenOutput(dir)
	if err != nil {
		t.Fatal(err)
	}
	return log
}

func TestLastLine(t *testing.T) {
	for text, want := range map[string]string{
		"":                              "",
		"one\ntwo\n\n  \n":              "two",
		"one\n\x1b[1mtwo\x1b[0m":        "two",
		"one\ntwo \xe2\x82":             "two",
		"one\n 10%\r 20%\r":             "20%",
		strings.Repeat("\rframe", 1000): "frame",
	} {
		if got, err := LastLine(logOf(t, text)); got != want || err != nil {
			t.Errorf("%.40q gives %q, %v, want %q", text, got, err, want)
		}
	}
}
