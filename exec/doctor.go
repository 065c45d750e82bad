package exec

import (
	"slices"

	"tasks/taskfs"
)

// Problem is one broken invariant.
type Problem = taskfs.Problem

// Diagnosis is the JSON of doctor.
type Diagnosis struct {
	OK       bool      `json:"ok"`
	Tasks    int       `json:"tasks_checked"`
	Problems []Problem `json:"problems"`
	Repaired []Problem `json:"repaired"`
}

// Doctor checks every invariant of the root, for all owners, after repairing it if asked.
func (m *Manager) Doctor(repair bool, progress func(done, total int)) (*Diagnosis, error) {
	diagnosis := &Diagnosis{Repaired: []Problem{}}
	if repair && m.root.Exists() {
		found, err := m.engine.Repair(progress)
		if err != nil {
			return nil, err
		}
		diagnosis.Repaired = append(diagnosis.Repaired, found...)
	}
	findings, err := m.root.Check(progress)
	if err != nil {
		return nil, err
	}
	diagnosis.Tasks = findings.Tasks
	diagnosis.Problems = append([]Problem{}, findings.Problems...)
	diagnosis.OK = len(diagnosis.Problems) == 0
	diagnosis.Repaired = slices.DeleteFunc(diagnosis.Repaired, func(p Problem) bool {
		return slices.ContainsFunc(diagnosis.Problems, func(left Problem) bool { return left.Path == p.Path })
	})
	return diagnosis, nil
}
