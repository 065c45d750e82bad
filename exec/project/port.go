package project

import (
	"errors"
	"strconv"

	"golang.org/x/sys/unix"

	"tasks/exec/ready"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

const portVariable = "PORT"

// Ports hands out the $PORT of entries. It holds those that tasks have been given, and may not
// have opened yet.
type Ports map[int]bool

// PortsOf returns the ports of active tasks.
func PortsOf(records []*task.Record) Ports {
	ports := Ports{}
	for _, record := range records {
		if record.Project != nil {
			ports[record.Project.Port] = true
		}
	}
	return ports
}

// Assign gives an entry its port, if it wants one: that of the active task which it replaces, or
// else the first that is free from the one that it wants.
func (p Ports) Assign(entry *Entry, replaced *task.Record) error {
	if entry.WantedPort == 0 {
		return nil
	}
	if replaced != nil && replaced.Project.BasePort == entry.Project.BasePort {
		p.give(entry, replaced.Project.Port)
		return nil
	}
	for port := entry.WantedPort; port <= ready.MaxPort; port++ {
		if !p[port] && !isBound(port) {
			p.give(entry, port)
			return nil
		}
	}
	return fault.Refusedf("there is no free port from %d up", entry.WantedPort).Hintf("set %s to a lower one", portVariable)
}

func (p Ports) give(entry *Entry, port int) {
	p[port] = true
	entry.Project.Port = port
	entry.Env = append(entry.Env, textutil.Bytes(portVariable+"="+strconv.Itoa(port)))
}

// isBound tries each address that a server is likely to choose, since on macOS a wildcard and a
// loopback address do not conflict.
func isBound(port int) bool {
	return inUse(unix.AF_INET, &unix.SockaddrInet4{Port: port}) ||
		inUse(unix.AF_INET, &unix.SockaddrInet4{Port: port, Addr: [4]byte{127, 0, 0, 1}}) ||
		inUse(unix.AF_INET6, &unix.SockaddrInet6{Port: port}) ||
		inUse(unix.AF_INET6, &unix.SockaddrInet6{Port: port, Addr: [16]byte{15: 1}})
}

// inUse binds and never listens, so it takes no connection. What cannot be tried counts as free.
func inUse(family int, address unix.Sockaddr) bool {
	fd, err := unix.Socket(family, unix.SOCK_STREAM, 0)
	if err != nil {
		return false
	}
	defer func() { _ = unix.Close(fd) }() // nothing was sent
	// Servers set this too, so the closed connections of an earlier one are not in their way.
	if err := unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_REUSEADDR, 1); err != nil {
		return false
	}
	return errors.Is(unix.Bind(fd, address), unix.EADDRINUSE)
}
