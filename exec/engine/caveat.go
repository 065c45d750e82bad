package engine

import (
	"slices"

	"tasks/exec/backend/registry"
)

// warnOfBackends passes on the caveat of each back end that one of the new tasks will run on.
func (e *Engine) warnOfBackends(admissions []Admission) {
	for _, remote := range registry.Remotes() {
		caveat := remote.Caveat()
		if caveat == nil {
			continue
		}
		queues, err := e.root.Queues()
		if err != nil {
			e.Warn(err)
			return
		}
		runsThere := func(admission Admission) bool {
			if admission.Replayed || admission.Record == nil {
				return false
			}
			name, _ := queues.Get(admission.Record.Queue).Backend()
			return name == remote.Name
		}
		if slices.ContainsFunc(admissions, runsThere) {
			e.Warn(caveat)
		}
	}
}
