package exec

import (
	"fmt"
	"net"
	"slices"
	"strconv"
	"time"

	"tasks/exec/proc"
)

// portCheck tells whether a task has opened a port on loopback. A listener counts unless the task's
// supervisor saw that very socket before it started the command. Whose process holds it says
// nothing: a container's port is opened by a daemon that is older than the task.
type portCheck struct {
	port    int
	ignored proc.Listener // the one that was last passed over, if any
	holder  string        // describes it
}

// open reports whether the port takes connections for a task whose command has started.
func (c *portCheck) open(t *Task) bool {
	listeners := c.listeners()
	isNew := func(l proc.Listener) bool { return !slices.Contains(t.record.Run.Listeners, l.ID) }
	if len(listeners) > 0 && !slices.ContainsFunc(listeners, isNew) {
		c.ignore(listeners[0])
		return false
	}
	c.holder = ""
	return accepts(c.port)
}

// ended looks at the port of a task that has ended. Whoever listens now is not the task.
func (c *portCheck) ended() {
	if listeners := c.listeners(); len(listeners) > 0 {
		c.ignore(listeners[0])
	}
}

func (c *portCheck) listeners() []proc.Listener {
	return slices.DeleteFunc(proc.Listeners(), func(l proc.Listener) bool { return int(l.Address.Port()) != c.port })
}

func (c *portCheck) ignore(l proc.Listener) {
	if l == c.ignored && c.holder != "" {
		return
	}
	c.ignored = l
	c.holder = "a process that cannot be seen from here"
	if pid, name := l.Holder(); pid != 0 {
		c.holder = fmt.Sprintf("process %d (%s)", pid, name)
	}
}

// obstacle names the listener that does not count, or is empty.
func (c *portCheck) obstacle(t *Task) string {
	switch {
	case c.holder == "":
		return ""
	case t.Result != nil:
		return fmt.Sprintf("port %d is held by %s", c.port, c.holder)
	}
	return fmt.Sprintf("port %d is held by %s, which was listening before task %s started and does not count", c.port, c.holder, t.ID)
}

func accepts(port int) bool {
	for _, host := range []string{"127.0.0.1", "::1"} {
		if conn, err := net.DialTimeout("tcp", net.JoinHostPort(host, strconv.Itoa(port)), time.Second); err == nil {
			_ = conn.Close() // nothing was sent
			return true
		}
	}
	return false
}
