package render

import (
	"slices"

	"tasks/exec"
	"tasks/taskfs/task"
)

// branch is a task in a list, with the lines that lead to it from its parent.
type branch struct {
	*exec.Task
	lines string
}

func flat(tasks []*exec.Task) []branch {
	branches := make([]branch, len(tasks))
	for i, t := range tasks {
		branches[i].Task = t
	}
	return branches
}

// nested puts each task's children under it, oldest first. A task whose parent is not
// listed keeps its place.
func nested(tasks []*exec.Task) (branches []branch) {
	listed := map[task.Key]*exec.Task{}
	for _, t := range tasks {
		listed[t.Key()] = t
	}
	children := map[*exec.Task][]*exec.Task{}
	for _, t := range tasks {
		// A removed parent's id may have gone to an unrelated task, even to a descendant.
		parent := listed[task.KeyOf(t.Owner, t.Parent)]
		if parent != nil && (parent.Depth >= t.Depth || parent.CreatedAt.After(t.CreatedAt)) {
			parent = nil
		}
		children[parent] = append(children[parent], t)
	}
	var descend func(t *exec.Task, own, inherited string)
	descend = func(t *exec.Task, own, inherited string) {
		branches = append(branches, branch{t, own})
		slices.SortFunc(children[t], exec.OldestFirst)
		for i, child := range children[t] {
			if i < len(children[t])-1 {
				descend(child, inherited+"├ ", inherited+"│ ")
			} else {
				descend(child, inherited+"└ ", inherited+"  ")
			}
		}
	}
	for _, top := range children[nil] {
		descend(top, "", "")
	}
	return branches
}
