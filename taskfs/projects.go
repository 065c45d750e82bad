package taskfs

import "tasks/taskfs/task"

// NamedInProjects is the tasks of Named that belong to a project.
func NamedInProjects(owner, name string) Set { return keyed("project-name", owner+"/"+name) }

// NamedInProject is the tasks of Named that belong to the project in dir.
func NamedInProject(owner, dir, name string) Set {
	return keyed("project-entry", owner+"/"+task.FileName(name)+dir)
}

// ActiveInProjects is the active tasks of every project, whoever owns them: they share the ports.
func ActiveInProjects() Set { return keyed("project", "active") }

func projectSets(owner string, r *task.Record) []Set {
	if r.Project == nil {
		return nil
	}
	sets := []Set{NamedInProjects(owner, r.Name), NamedInProject(owner, r.ProjectDir(), r.Name)}
	if r.Status.Active() {
		sets = append(sets, ActiveInProjects())
	}
	return sets
}
