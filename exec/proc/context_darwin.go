package proc

import (
	"golang.org/x/sys/unix"

	"context"
	"fmt"

	"tasks/taskfs/task"
)

var resources = []resource{
	{"as", unix.RLIMIT_AS}, {"core", unix.RLIMIT_CORE}, {"cpu", unix.RLIMIT_CPU}, {"data", unix.RLIMIT_DATA},
	{"fsize", unix.RLIMIT_FSIZE}, {"memlock", unix.RLIMIT_MEMLOCK}, {"nofile", unix.RLIMIT_NOFILE},
	{"nproc", unix.RLIMIT_NPROC}, {"stack", unix.RLIMIT_STACK},
}

// readSettings returns the niceness, and a text that stands for the groups. What cannot
// be read is the same for every process of the context.
func readSettings() (limits task.Limits, others string) {
	limits.Nice, _ = unix.Getpriority(unix.PRIO_PROCESS, 0)
	groups, _ := unix.Getgroups()
	return limits, fmt.Sprint(unix.Getegid(), groups)
}

func applySettings(task.Limits) {}

// readConfinement knows a Seatbelt sandbox by what it refuses, and cannot tell two apart.
func readConfinement() (place, instance string) {
	if _, err := unix.Sysctl("kern.bootsessionuuid"); err != nil {
		return "seatbelt", "seatbelt"
	}
	return task.HostPlace, "0"
}

// AwaitRemoval returns now and then, for the caller to look for itself, or when ctx ends.
func AwaitRemoval(ctx context.Context, _, _ string) { pauseBeforeLooking(ctx) }

// InUserNamespace is false: macOS has none.
func InUserNamespace() bool { return false }
