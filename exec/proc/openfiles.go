package proc

import (
	"os"
	"strconv"

	"tasks/taskfs/task"
)

// OpenFiles reports whether a process is known to be alive, and lists the present paths of the
// files that it has open. The list is empty where the system does not show them.
func OpenFiles(bind task.Binding) (paths []string, alive bool) {
	p, visible := Locate(bind)
	if !visible || p.PID == 0 || !Alive(p) {
		return nil, false
	}
	dir := "/proc/" + strconv.Itoa(p.PID) + "/fd/"
	descriptors, _ := os.ReadDir(dir) // none, if it cannot be read
	for _, fd := range descriptors {
		if path, err := os.Readlink(dir + fd.Name()); err == nil {
			paths = append(paths, path)
		}
	}
	return paths, Alive(p)
}
