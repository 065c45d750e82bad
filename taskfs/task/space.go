package task

import (
	"fmt"

	"tasks/taskfs/units"
)

// Space is where process ids have a meaning: one pid namespace of one boot.
type Space struct {
	Boot      string `json:"boot_id"`
	Namespace uint64 `json:"pid_namespace"`
	Born      uint64 `json:"born,omitempty"` // when its first process started, in clock ticks
	// BootMasked means that Boot is not the kernel's own id, but a container's, or empty.
	BootMasked bool `json:"boot_masked,omitempty"`
}

// String enters the names of index sets, so it must never change.
func (s Space) String() string { return fmt.Sprintf("{%s %d %d}", s.Boot, s.Namespace, s.Born) }

func (s Space) knowsBoot() bool { return s.Boot != "" && !s.BootMasked }

// OtherBoot reports whether the two are known to be of different boots.
func (s Space) OtherBoot(other Space) bool {
	return s.knowsBoot() && other.knowsBoot() && s.Boot != other.Boot
}

// HostNamespace is the number that Linux gives its first pid namespace.
const HostNamespace = 0xEFFFFFFC

// Sandboxed reports whether other processes may be hidden from this space.
func (s Space) Sandboxed() bool { return s.Namespace != HostNamespace }

// Is reports whether a pid means the same in both spaces. A namespace's number alone does
// not show that: Linux gives it out again once the namespace has ended.
func (s Space) Is(other Space) bool {
	return !s.OtherBoot(other) && s.Namespace == other.Namespace && s.Born == other.Born
}

// CanManage reports whether a process in s may act for one in other: start its
// queued tasks, and judge that its processes are gone. The kernel hides a
// namespace's ancestry, but an outer namespace is always the older one.
func (s Space) CanManage(other Space) bool {
	older := s.Born != 0 && s.Born < other.Born
	return s.OtherBoot(other) || s.Is(other) || !s.Sandboxed() || other.Sandboxed() && older
}

// Process identifies one process of a Space even after its pid is reused.
type Process struct {
	PID   int    `json:"pid"`
	Start uint64 `json:"start_time"`
}

// Is reports whether both name the same process.
func (p Process) Is(other Process) bool { return p.PID == other.PID && p.StartedWith(other) }

// StartedWith reports whether both have the same start time.
func (p Process) StartedWith(other Process) bool {
	return !p.StartedBefore(other) && !other.StartedBefore(p)
}

// StartedBefore allows for one tick, by which readers in two time namespaces can differ.
func (p Process) StartedBefore(other Process) bool { return p.Start+1 < other.Start }

// Binding is a process, such as one that a task is tied to, with the space of its pid.
type Binding struct {
	Process
	Space Space `json:"space"`
}

// Uptime is a reading of the monotonic clock in nanoseconds. Deadlines use it, so
// that setting the date neither stops a task nor spares one.
type Uptime int64

// Add returns the reading after d.
func (u Uptime) Add(d units.Duration) Uptime { return u + Uptime(d) }
