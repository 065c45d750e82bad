package ready

import (
	"fmt"
	"net"
	"slices"
	"strconv"
	"time"

	"tasks/exec/proc"
	"tasks/taskfs/task"
)

// Port tells whether a task has opened a port on loopback. A listener counts unless the task's
// supervisor saw that very socket before it started the command. Whose process holds it says
// nothing: a container's port is opened by a daemon that is older than the task.
type Port struct {
	Number int

	ignored proc.Listener // the one that was last passed over, if any
	holder  string        // describes it
}

// MaxPort is the highest TCP port.
const MaxPort = 65535

// Interval paces the checks for which the system has no notification.
const Interval = 25 * time.Millisecond

// Open reports whether the port takes connections for a task whose command has started.
func (c *Port) Open(record *task.Record) bool {
	return !c.hasOnlyOlderListeners(record) && accepts(c.Number)
}

// hasOnlyOlderListeners reports whether all that listen on the port did so before the command started.
func (c *Port) hasOnlyOlderListeners(record *task.Record) bool {
	listeners := c.listeners()
	isNew := func(l proc.Listener) bool { return !slices.Contains(record.Run.Listeners, l.ID) }
	if len(listeners) > 0 && !slices.ContainsFunc(listeners, isNew) {
		c.ignore(listeners[0])
		return true
	}
	c.holder = ""
	return false
}

// Ended looks at the port of a task that has ended. Whoever listens now is not the task.
func (c *Port) Ended() {
	if listeners := c.listeners(); len(listeners) > 0 {
		c.ignore(listeners[0])
	}
}

func (c *Port) listeners() []proc.Listener {
	return slices.DeleteFunc(proc.Listeners(), func(l proc.Listener) bool { return int(l.Address.Port()) != c.Number })
}

func (c *Port) ignore(l proc.Listener) {
	if l == c.ignored && c.holder != "" {
		return
	}
	c.ignored = l
	c.holder = "a process that cannot be seen from here"
	if pid, name := l.Holder(); pid != 0 {
		c.holder = fmt.Sprintf("process %d (%s)", pid, name)
	}
}

// Holder describes the process whose listener does not count, or is empty.
func (c *Port) Holder() string { return c.holder }

// Obstacle names the listener that does not count, or is empty.
func (c *Port) Obstacle(record *task.Record) string {
	switch {
	case c.holder == "":
		return ""
	case !record.Status.Active():
		return fmt.Sprintf("port %d is held by %s", c.Number, c.holder)
	}
	return fmt.Sprintf("port %d is held by %s, which was listening before task %s started and does not count", c.Number, c.holder, record.ID)
}

func accepts(port int) bool {
	for _, host := range []string{"127.0.0.1", "::1"} {
		conn, err := net.DialTimeout("tcp", net.JoinHostPort(host, strconv.Itoa(port)), time.Second)
		if err == nil {
			_ = conn.Close() // nothing was sent
			return true
		}
	}
	return false
}
