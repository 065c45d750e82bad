package engine

import (
	"path/filepath"
	"strings"

	"tasks/exec/proc"
	"tasks/exec/shell"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// programCache remembers where programs were found, so that a batch looks for each once.
type programCache map[programQuery]textutil.Bytes

type programQuery struct{ name, dir, path string }

// find says which files a task's command stands for. Those that are missing are left out.
func (c programCache) find(record *task.Record, inherited []string) (programs []task.Program) {
	path := proc.Getenv(textutil.Strings[string](record.Env), "PATH")
	if path == "" {
		path = proc.Getenv(inherited, "PATH")
	}
	for _, name := range programNames(textutil.Strings[string](record.Command)) {
		query := programQuery{name, string(record.Cwd), path}
		file, known := c[query]
		if !known {
			file = textutil.Bytes(query.locate())
			c[query] = file
		}
		if file != "" {
			programs = append(programs, task.Program{Name: textutil.Bytes(name), File: file})
		}
	}
	return programs
}

// locate tells a link from its target, as the python of a virtual environment must be, but takes
// /bin for /usr/bin where one leads to the other.
func (q programQuery) locate() string {
	found, err := proc.Find(q.name, q.dir, []string{"PATH=" + q.path})
	if err != nil {
		return ""
	}
	dir, err := filepath.EvalSymlinks(filepath.Dir(found))
	if err != nil {
		return ""
	}
	file := filepath.Join(dir, filepath.Base(found))
	if target, err := filepath.EvalSymlinks(file); err == nil && target != file {
		return file + " -> " + target
	}
	return file
}

// maxPrograms bounds what a long shell line adds to its record.
const maxPrograms = 4

// programNames is a command's program or, for a shell with a line, the first that the line calls.
func programNames(command []string) []string {
	if len(command) != 3 || command[1] != "-c" || !strings.HasSuffix(command[0], "sh") {
		return command[:1]
	}
	return shell.Programs(command[2], maxPrograms)
}
