package exec

import "tasks/taskfs"

// Revision changes with every transaction in the root.
type Revision = taskfs.Revision

// Revision is cheap, however many tasks there are.
func (s ListService) Revision() Revision { return s.root.Journal().Revision() }
