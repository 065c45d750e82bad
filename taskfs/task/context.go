package task

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// A context is what a child inherits and a record cannot carry: namespaces, root directory,
// seccomp, groups, cgroup, resource limits, niceness and CPU affinity. A task's processes
// are forked only by a process of its submitter's context.

// ContextID is a context's fingerprint, PLACE.INSTANCE.SETTINGS, and the name of its launcher.
//
//	PLACE     what confines it, in terms that a restarted container has again
//	INSTANCE  the very namespaces that do
//	SETTINGS  all that does not confine
//
// It is empty for a task of the first release, which any process may start.
type ContextID string

// HostPlace is the place of a process that nothing confines.
const HostPlace = "host"

// NewContextID joins the three digests.
func NewContextID(place, instance, settings string) ContextID {
	return ContextID(place + "." + instance + "." + settings)
}

func (id ContextID) split() (place, instance, settings string) {
	place, rest, _ := strings.Cut(string(id), ".")
	instance, settings, _ = strings.Cut(rest, ".")
	return place, instance, settings
}

// Valid reports whether the id has all three parts.
func (id ContextID) Valid() bool {
	_, _, settings := id.split()
	return settings != ""
}

// Confined reports whether the context is that of a sandbox or a container.
func (id ContextID) Confined() bool {
	place, _, _ := id.split()
	return id != "" && place != HostPlace
}

// SharesNamespaces reports whether both contexts are in the very same sandbox, or in none.
func (id ContextID) SharesNamespaces(other ContextID) bool {
	_, instance, _ := id.split()
	_, otherInstance, _ := other.split()
	return instance == otherInstance
}

// ConfinedAs reports whether a process of this context may stand in for one of the other.
// A sandbox's mounts can change while it lives, so either of two parts may show that.
func (id ContextID) ConfinedAs(other ContextID) bool {
	place, _, _ := id.split()
	otherPlace, _, _ := other.split()
	return place == otherPlace || id.SharesNamespaces(other)
}

// MovedTo is the context with its own settings, confined as the other is.
func (id ContextID) MovedTo(other ContextID) ContextID {
	_, _, settings := id.split()
	place, instance, _ := other.split()
	return NewContextID(place, instance, settings)
}

// Limits is the part of a context that a stand-in can take on once the context has gone.
type Limits struct {
	Nice       int    `json:"nice,omitempty"`
	CPUs       string `json:"cpus,omitempty"` // such as 0-3,8
	NoNewPrivs bool   `json:"no_new_privs,omitempty"`
	// Rlimits is NAME=SOFT:HARD for each resource that has a limit, with - for none.
	Rlimits string `json:"rlimits,omitempty"`
}

// Rlimit returns the soft and the hard limit of a resource, each of which may be Unlimited.
func (l Limits) Rlimit(name string) (soft, hard uint64) {
	for setting := range strings.FieldsSeq(l.Rlimits) {
		if values, ok := strings.CutPrefix(setting, name+"="); ok {
			softText, hardText, _ := strings.Cut(values, ":")
			return parseRlimit(softText), parseRlimit(hardText)
		}
	}
	return Unlimited, Unlimited
}

// SetRlimit records the limits of a resource.
func (l *Limits) SetRlimit(name string, soft, hard uint64) {
	prefix := name + "="
	if strings.Contains(l.Rlimits, prefix) {
		others := slices.DeleteFunc(strings.Fields(l.Rlimits), func(setting string) bool { return strings.HasPrefix(setting, prefix) })
		l.Rlimits = strings.Join(others, " ")
	}
	if soft != Unlimited {
		l.Rlimits = strings.TrimSpace(l.Rlimits + " " + prefix + formatRlimit(soft) + ":" + formatRlimit(hard))
	}
}

// Unlimited is the value of a resource limit that is not set.
const Unlimited = math.MaxUint64

func parseRlimit(text string) uint64 {
	n, err := strconv.ParseUint(text, 10, 64)
	if err != nil {
		return Unlimited
	}
	return n
}

func formatRlimit(n uint64) string {
	if n == Unlimited {
		return "-"
	}
	return strconv.FormatUint(n, 10)
}

// NeedsLauncher reports whether a process of the task's context must stay at hand, to start
// the task or its hook.
func (r *Record) NeedsLauncher() bool {
	hookToCome := r.OnFinishIsDue || r.OnFinish != "" && r.Status.Active()
	return r.Caller.Context != "" && (r.Status == Queued || hookToCome)
}

// ContextTokenPrefix starts the token of each run of a task that has a context. The index
// shows tokens, so the first release's tasks can be told without reading a record.
const ContextTokenPrefix = "x"
