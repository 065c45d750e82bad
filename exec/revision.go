package exec

import "tasks/taskfs"

// Revision changes with every transaction in the root.
type Revision = taskfs.Revision

// Revision is cheap, however many tasks there are.
func (m *Manager) Revision() Revision { return m.root.Journal().Revision() }
