package exec

import (
	"tasks/exec/output"
	"tasks/taskfs/tasklog"
)

// LastLine is the last line that the task has printed, or that an agent has said, as plain
// text. It reads a few KiB. It is for display, so a log that cannot be read gives "".
func (t *Task) LastLine() string {
	open := tasklog.OpenOutput
	if t.record.Agent != nil {
		open = tasklog.OpenAnswer
	}
	log, err := open(t.Dir)
	if err != nil {
		return ""
	}
	line, err := output.LastLine(log)
	if err != nil {
		return ""
	}
	return line
}
