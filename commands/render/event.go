package render

import (
	"fmt"
	"time"

	"github.com/tidwall/gjson"

	"tasks/exec"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// Event is one line of a task's history.
func Event(s Screen, event exec.Event) string {
	payload := gjson.GetBytes(event.Line, "payload")
	text := payload.Raw
	switch event.Type {
	case task.EventQueued:
		text = "in queue " + payload.Get("queue").Str
	case task.EventStarted:
		text = "attempt " + payload.Get("attempt").Raw
	case task.EventStopRequested:
		text = payload.Get("origin").Str + ", by " + payload.Get("requested_by").Str
	case task.EventSettled:
		text = payload.Get("status").Str
		if payload.Get("error").Exists() {
			text += ": " + payload.Get("error.message").Str
		}
	}
	at := gjson.GetBytes(event.Line, "timestamp").Time().Local().Format(time.DateTime + ".000")
	line := Clean(fmt.Sprintf("%3d  %s  %-19s  %s", event.Seq, at, event.Type, text))
	if s.Terminal {
		return cut(textutil.Clip(line, 4*s.Width), s.Width)
	}
	return line
}
