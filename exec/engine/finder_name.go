package engine

import (
	"cmp"
	"errors"
	"iter"
	"path/filepath"
	"slices"

	"tasks/exec/project"
	"tasks/taskfs"
	"tasks/taskfs/task"
)

// byName finds the task that a name stands for where the caller is, or nil.
func (f Finder) byName(owner, name string) (*task.Record, error) {
	newest, err := f.newestInReach(owner, name)
	if err != nil || newest == nil {
		return nil, err
	}
	return cmp.Or(f.activeOfName(newest), newest), nil
}

// newestInReach chooses among the projects that use a name. One that none uses costs one more
// look at the index, and none at the caller's directory.
func (f Finder) newestInReach(owner, name string) (*task.Record, error) {
	all := f.Newest(taskfs.Named(task.FileName(owner), name))
	if !f.usedByProjects(owner, name) {
		return f.firstNamed(all, name)
	}
	plain, plainErr := f.newestNamed(owner, "", name)
	local, err := f.namedHere(owner, name)
	switch {
	case err != nil:
		return nil, err
	case local != nil && !supersedes(plain, local):
		return local, nil
	case local != nil, plainErr != nil, plain != nil && plain.Status.Active():
		return plain, plainErr
	}
	return f.firstNamed(all, name)
}

func (f Finder) usedByProjects(owner, name string) bool {
	return f.Any(taskfs.NamedInProjects(task.FileName(owner), name))
}

// supersedes reports whether a task was run by hand, inside a project, in place of one of
// that project's that has ended.
func supersedes(plain, ofProject *task.Record) bool {
	if plain == nil || plain.Seq < ofProject.Seq || ofProject.Status.Active() {
		return false
	}
	dir, err := filepath.EvalSymlinks(string(plain.Cwd))
	return err == nil && slices.Contains(project.Upward(dir), ofProject.ProjectDir())
}

// namedHere is the newest task of a name in the nearest project around the caller that has one.
func (f Finder) namedHere(owner, name string) (*task.Record, error) {
	for _, dir := range project.AroundCaller() {
		if record, err := f.newestNamed(owner, dir, name); record != nil || err != nil {
			return record, err
		}
	}
	return nil, nil
}

// newestNamed looks among the tasks of the project in dir or, if that is empty, those of none.
func (f Finder) newestNamed(owner, dir, name string) (*task.Record, error) {
	return f.firstNamed(f.named(owner, dir, name), name)
}

// named yields those tasks, newest first.
func (f Finder) named(owner, dir, name string) iter.Seq[taskfs.Ref] {
	owner = task.FileName(owner)
	if dir != "" {
		return f.Newest(taskfs.NamedInProject(owner, dir, name))
	}
	inProject := map[taskfs.Ref]bool{}
	for ref := range f.Oldest(taskfs.NamedInProjects(owner, name)) {
		inProject[ref] = true
	}
	return func(yield func(taskfs.Ref) bool) {
		for ref := range f.Newest(taskfs.Named(owner, name)) {
			if !inProject[ref] && !yield(ref) {
				return
			}
		}
	}
}

func (f Finder) firstNamed(refs iter.Seq[taskfs.Ref], name string) (*task.Record, error) {
	for ref := range refs {
		record, err := f.Load(ref.Key)
		if errors.Is(err, taskfs.ErrNoTask) || err == nil && record.Name != name {
			continue
		}
		return record, err
	}
	return nil, f.Err()
}

// holderFor returns the active task that keeps a new one from having its name, or nil. Inside a
// project that includes the project's own, for which the name would go on standing.
func (f Finder) holderFor(owner string, spec *task.Spec) (*task.Record, error) {
	holder, err := f.nameHolder(owner, spec.ProjectDir(), spec.Name)
	if holder != nil || err != nil || spec.Project != nil || !f.usedByProjects(owner, spec.Name) {
		return holder, err
	}
	local, err := f.namedHere(owner, spec.Name)
	if err != nil || local == nil || !local.Status.Active() {
		return nil, err
	}
	return local, nil
}

// ActiveIn lists, oldest first, an owner's active tasks of the project in dir.
func (f Finder) ActiveIn(owner, dir string) []*task.Record {
	return slices.DeleteFunc(f.Members(taskfs.ActiveInProjects()), func(record *task.Record) bool {
		return record.Owner != owner || record.ProjectDir() != dir || !record.Status.Active()
	})
}

// nameHolder returns the active task that has a name, or nil.
func (f Finder) nameHolder(owner, projectDir, name string) (*task.Record, error) {
	newest, err := f.newestNamed(owner, projectDir, name)
	if err != nil || newest == nil {
		return nil, err
	}
	return f.activeOfName(newest), nil
}

// activeOfName is the newest task of a name if that is active. If it was cancelled while it
// waited for the task that it restarts to stop, it is that one. Otherwise it is nil.
func (f Finder) activeOfName(newest *task.Record) *task.Record {
	if newest.Status.Active() {
		return newest
	}
	return f.BeingReplacedBy(newest)
}

// BeingReplacedBy returns the task that record restarts if that is still stopping, or nil.
func (f Finder) BeingReplacedBy(record *task.Record) *task.Record {
	if !record.AwaitsReplaced() {
		return nil
	}
	for _, old := range f.RecordsOf([]task.Key{record.Sibling(record.RestartOf)}) {
		if old.Status.Active() && old.Name == record.Name && old.Seq < record.Seq {
			return old
		}
	}
	return nil
}

// NextOfName returns the first task after record that has its name and project, or nil.
func (f Finder) NextOfName(record *task.Record) (*task.Record, error) {
	var later []taskfs.Ref
	for ref := range f.named(record.Owner, record.ProjectDir(), record.Name) {
		if ref.Seq <= record.Seq {
			break
		}
		later = append(later, ref)
	}
	slices.Reverse(later)
	return f.firstNamed(slices.Values(later), record.Name)
}
