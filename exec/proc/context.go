package proc

import (
	"fmt"
	"hash/fnv"
	"os"
	"runtime"
	"strconv"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"tasks/taskfs/task"
)

// Context is this process's context: see task.ContextID.
var Context = sync.OnceValues(func() (task.ContextID, task.Limits) {
	limits, others := readSettings()
	for _, r := range resources {
		limit := inheritedLimit(r.number)
		limits.SetRlimit(r.name, fromSystem(limit.Cur), fromSystem(limit.Max))
	}
	place, instance := readConfinement()
	return task.NewContextID(place, instance, digest(fmt.Sprint(limits), others)), limits
})

func digest(parts ...string) string {
	hash := fnv.New64a()
	for _, part := range parts {
		_, _ = hash.Write([]byte(part + "\x00")) // a hash cannot fail
	}
	return strconv.FormatUint(hash.Sum64(), 36)
}

// ExecWithLimits starts this program afresh, in this process, with the given limits as far
// as the system allows. It returns only an error.
func ExecWithLimits(limits task.Limits, args []string) error {
	// Some settings belong to a thread, and an exec keeps those of the one that calls it.
	runtime.LockOSThread()
	for _, r := range resources {
		soft, hard := limits.Rlimit(r.name)
		setLimit(r.number, soft, hard)
	}
	_ = unix.Setpriority(unix.PRIO_PROCESS, 0, limits.Nice) // only a privileged process may become less nice
	applySettings(limits)
	return syscall.Exec(selfPath(), append([]string{programName}, args...), os.Environ())
}
