package render

import (
	"fmt"
	"io"

	"tasks/exec"
	"tasks/taskfs/task"
)

// Updates writes a few lines for each finished task. Output is set off with a bar, so that
// it cannot pass for the report of another task.
func Updates(w io.Writer, updates *exec.Updates) {
	line := func(format string, args ...any) { _, _ = fmt.Fprintln(w, Clean(fmt.Sprintf(format, args...))) }
	for _, u := range updates.Tasks {
		line("%s %s: %s", u.ID, u.Status, u.About)
		r := u.Result
		switch {
		case r.ShutdownOrigin != "":
			line("  cause: %s (%s, by %s)", u.Cause, r.ShutdownOrigin, u.Stop.RequestedBy)
		case r.Status == task.Cancelled:
			line("  cause: %s (%s)", u.Cause, r.Error.Code)
		case r.Error != nil:
			line("  error: %s (%s)", u.Cause, r.Error.Code)
		}
		if r.DeniedActions > 0 {
			line("  denied: %s", DeniedActions(r.DeniedActions))
		}
		if summary := u.Result.Summary; summary != "" && summary != u.Preview {
			line("  summary: %s", summary)
		}
		for _, text := range previewLines(u.Preview) {
			line("  | %s", text)
		}
		line("  rest: %s", u.Rest)
	}
	for _, attention := range updates.Attention {
		for _, text := range attentionLines(attention) {
			line("%s", text)
		}
	}
	if updates.More {
		line("More tasks have finished: run tasks updates again.")
	}
}
