package exec

import (
	"fmt"
	"slices"

	"tasks/taskfs"
	"tasks/taskfs/disk"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
)

// Problem is one broken invariant, or a note.
type Problem = taskfs.Problem

// Diagnosis is the JSON of doctor.
type Diagnosis struct {
	OK       bool      `json:"ok"`
	Tasks    int       `json:"tasks_checked"`
	Problems []Problem `json:"problems"`
	Repaired []Problem `json:"repaired"`
	Notes    []Problem `json:"notes"`            // worth knowing, though nothing is broken
	Size     int64     `json:"size_bytes"`       // of the root on the disk
	Logout   string    `json:"logout,omitempty"` // when one would kill tasks, and what to do

	// Repairable says that a repair is allowed here, and has not just been tried.
	Repairable bool `json:"-"`
}

// DoctorOptions says what to do before the check.
type DoctorOptions struct {
	Adopt    bool
	Repair   bool
	Progress func(done, total int)
}

// Doctor checks every invariant of the root, for all owners, after adopting and repairing it if
// asked. It reconciles the root itself. After an error, the Diagnosis is nil unless something was done.
func (m *Manager) Doctor(options DoctorOptions) (*Diagnosis, error) {
	d := &Diagnosis{Problems: []Problem{}, Repaired: []Problem{}, Notes: []Problem{}}
	err := m.diagnose(d, options)
	if err != nil && len(d.Repaired) == 0 && len(d.Notes) == 0 {
		return nil, err
	}
	return d, err
}

func (m *Manager) diagnose(d *Diagnosis, options DoctorOptions) error {
	note := func(message string) { d.Notes = append(d.Notes, Problem{Path: m.root.Path(), Message: message}) }
	if options.Adopt {
		was, err := m.root.Ownership().Adopt()
		if err != nil {
			return err
		}
		if was.Foreign() {
			note(describeAdoption(was))
			if err := m.engine.TakeOverQueued(); err != nil {
				return err
			}
		}
	}
	switch err := m.root.Ownership().Check(); {
	case err == nil:
		m.Reconcile()
		d.Repairable = !options.Repair
	case options.Repair || taskfs.AsForeign(err) == nil:
		return err
	default:
		note(err.Error() + "; " + fault.HintOf(err))
	}
	if options.Repair && m.root.Exists() {
		found, err := m.engine.Repair(options.Progress)
		d.Repaired = append(d.Repaired, found...)
		if err != nil {
			return err
		}
	}
	if stranded := len(m.engine.Contexts.StrandedTasks(m.engine.Finder())); stranded > 0 {
		note(fmt.Sprintf("tasks that wait for a sandbox which has gone: %d; tasks doctor --repair runs them here", stranded))
	}
	findings, err := m.root.Doctor().Check(options.Progress)
	if err != nil {
		return err
	}
	d.Tasks = findings.Tasks
	d.Size = disk.Usage(m.root.Path())
	if config, err := m.root.Settings().Config(); err == nil { // else it is among the problems
		d.Logout = logoutAdvice(config.Scope)
	}
	d.Problems = append(d.Problems, findings.Problems...)
	d.Notes = append(d.Notes, findings.Notes...)
	d.OK = len(d.Problems) == 0
	d.Repaired = slices.DeleteFunc(d.Repaired, func(p Problem) bool {
		return slices.ContainsFunc(d.Problems, func(left Problem) bool { return left.Path == p.Path })
	})
	return nil
}

func describeAdoption(was task.Standing) string {
	if was.Provenance == task.OtherHost {
		return "taken over from " + was.HolderName()
	}
	return "no longer a copy of " + was.HolderName() + ", but a root of its own"
}
