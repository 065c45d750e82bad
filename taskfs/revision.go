package taskfs

import "tasks/taskfs/journal"

// Revision stands for all the transactions so far. Two are equal if none came between them.
type Revision journal.Mark

// Revision takes no lock. Take it before reading what it is to stand for.
func (r *Root) Revision() Revision { return Revision(journal.Position(&r.tree)) }
