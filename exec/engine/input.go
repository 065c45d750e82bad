package engine

import (
	"fmt"
	"io"

	"tasks/exec/request"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// StoredInput is a task's input, or nil, for a request that is made from its record. It refuses
// a record that this build does not wholly understand.
func (e *Engine) StoredInput(record *task.Record) (*request.Input, error) {
	if feature := record.Requires.Unsupported(); feature != "" {
		return nil, fault.Refusedf("task %s needs the feature %s, which this build lacks", record.ID, textutil.Quote(string(feature))).
			Hintf("upgrade tasks")
	}
	if !record.Stdin {
		return nil, nil
	}
	dir := e.root.Dir(record.Key())
	input := &request.Input{Open: func() (io.ReadCloser, error) { return dir.OpenStdin() }}
	if err := dir.CheckStdin(); err != nil {
		input.Err = fmt.Errorf("the input of task %s was lost: %w", record.ID, err)
	}
	return input, nil
}
