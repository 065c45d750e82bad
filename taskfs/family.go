package taskfs

import (
	"slices"

	"tasks/taskfs/task"
)

// RefOf is how the index names a task.
func RefOf(record *task.Record) Ref { return Ref{record.Seq, record.Key()} }

// ChildRefs leaves out the children of an earlier task with the same id, which was removed: a
// child is younger than its parent. That also rules out a cycle.
func (v *View) ChildRefs(parent Ref) []Ref {
	refs := slices.Collect(v.Oldest(ChildrenOf(parent.Key)))
	return slices.DeleteFunc(refs, func(ref Ref) bool { return ref.Seq <= parent.Seq })
}

// Parents returns those of the tasks that may have children. For many, one list of all the sets
// of children is cheaper than a look for each.
func (v *View) Parents(refs []Ref) (parents []Ref) {
	hasChildren := func(ref Ref) bool { return v.Any(ChildrenOf(ref.Key)) }
	if len(refs) > SliceSize() {
		names := v.index.Subsets(keyedDir + childrenKind)
		hasChildren = func(ref Ref) bool {
			if len(names) == 0 {
				return false
			}
			_, found := slices.BinarySearch(names, task.FileName(string(ref.Key)))
			return found
		}
	}
	for _, ref := range refs {
		if hasChildren(ref) {
			parents = append(parents, ref)
		}
	}
	return parents
}
