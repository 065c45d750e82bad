package commands

import (
	"io"

	"tasks/exec"
	"tasks/taskfs/task"
)

// patchDocument is the JSON of output --patch.
type patchDocument struct {
	Patch string `json:"patch"`
}

func (o *outputOptions) printPatch(m *exec.Manager, key task.Key) error {
	patch, err := m.Output.Patch(key)
	if err != nil {
		return err
	}
	defer patch.Close()
	if !o.structured() {
		_, err = io.Copy(o.out, patch)
		return err
	}
	text, err := io.ReadAll(patch)
	if err != nil {
		return err
	}
	return show(o.printer, patchDocument{string(text)}, silent)
}
