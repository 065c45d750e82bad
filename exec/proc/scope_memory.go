package proc

import (
	"context"
	"errors"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// MemoryScope is a scope whose processes the kernel holds to a limit.
type MemoryScope struct {
	events *os.File // memory.events
	// keeper is a gate that is never opened. Without it the cgroup would go with the command,
	// and with it the only proof of why that was killed.
	keeper *gate
}

// ErrNoMemoryController means that the user manager may not limit memory.
var ErrNoMemoryController = errors.New("the systemd user manager has no memory controller")

// Limit makes the scope with a limit, and returns once the gate with that pid is in it.
func (s Scope) Limit(pid int, bytes int64) (*MemoryScope, error) {
	if !slices.Contains(strings.Fields(readText(userManagerCgroup()+"/cgroup.controllers")), "memory") {
		return nil, ErrNoMemoryController
	}
	keeper, err := startGate(syscall.ProcAttr{Dir: "/", Env: s.Env}, make([]*os.File, 3))
	if err != nil {
		return nil, err
	}
	reapLater(keeper.pid)
	events, err := s.startLimited([]int{pid, keeper.pid}, bytes)
	if err != nil {
		keeper.close()
		return nil, err
	}
	return &MemoryScope{events, keeper}, nil
}

func (s Scope) startLimited(pids []int, bytes int64) (events *os.File, err error) {
	dir, err := s.start(pids, property{"MemoryMax", "t", strconv.FormatInt(bytes, 10)}, property{"MemorySwapMax", "t", "0"})
	if err != nil {
		return nil, err
	}
	if limit := readText(dir + "/memory.max"); limit == "" || limit == "max\n" {
		return nil, ErrNoMemoryController
	}
	// Not os.Open, which would hand it to the runtime's poller.
	fd, err := unix.Open(dir+"/memory.events", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), "memory.events"), nil
}

// Exceeded reports whether the processes have ever needed more than the limit.
func (m *MemoryScope) Exceeded() bool {
	exceeded, _ := m.read()
	return exceeded
}

func (m *MemoryScope) read() (exceeded, exists bool) {
	buf := make([]byte, 512)
	n, _ := m.events.ReadAt(buf, 0) // it always meets the end, and reads nothing once the cgroup has gone
	text := string(buf[:n])
	return strings.Contains(text, "\noom ") && !strings.Contains(text, "\noom 0\n"), n > 0
}

// AwaitExcess reports true once Exceeded does, and false when ctx or the scope ends. It does not poll.
func (m *MemoryScope) AwaitExcess(ctx context.Context) bool {
	for ctx.Err() == nil {
		if exceeded, exists := m.read(); exceeded || !exists {
			return exceeded
		}
		awaitCgroupEvent(ctx, m.events)
	}
	return false
}

// Close lets the scope go with its last process.
func (m *MemoryScope) Close() {
	m.events.Close()
	m.keeper.close()
}
