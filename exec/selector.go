package exec

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"tasks/exec/request"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
	"tasks/taskfs/units"
)

// Selector describes a set of tasks: those that meet all of its conditions. Within a list,
// any one value will do. The zero Selector describes every task.
type Selector struct {
	Statuses  []task.Status
	Active    bool
	Queues    []string
	Groups    []string
	Meta      map[string]string
	NewerThan *units.Duration // since it was submitted
	Here      bool            // its directory is the current one, or lies under it
}

// IsZero reports whether the selector has no condition.
func (s Selector) IsZero() bool {
	return len(s.Statuses)+len(s.Queues)+len(s.Groups)+len(s.Meta) == 0 && !s.Active && s.NewerThan == nil && !s.Here
}

// ParseStatus reads a word that must be one of the allowed statuses.
func ParseStatus(word string, allowed []task.Status) (task.Status, error) {
	status := task.Status(strings.Replace(strings.ToLower(strings.TrimSpace(word)), "canceled", "cancelled", 1))
	if !slices.Contains(allowed, status) {
		return "", fault.Invalidf("%s is not one of %s", textutil.Quote(word), strings.Join(textutil.Strings[string](allowed), ", "))
	}
	return status, nil
}

// matcher is a Selector that has been checked, and fixed to a time and a directory.
type matcher struct {
	Selector           // whose Statuses lists all that will do
	since    time.Time // zero for any age
	under    *subtree  // nil for any directory
}

// newMatcher is compile for a selector that needs no checking, time or directory.
func newMatcher(s Selector) *matcher {
	if len(s.Statuses) == 0 {
		s.Statuses = task.Statuses()
	}
	return &matcher{Selector: s}
}

func (s Selector) compile() (*matcher, error) {
	m := newMatcher(s)
	if s.Active && slices.ContainsFunc(s.Statuses, func(status task.Status) bool { return !status.Active() }) {
		return nil, fault.Invalidf("--active rules out a final --status")
	}
	if s.Active {
		m.narrow(task.Status.Active)
	}
	if s.NewerThan != nil {
		m.since = time.Now().Add(-time.Duration(*s.NewerThan))
	}
	if s.Here {
		dir, err := request.Absolute(".")
		if err != nil {
			return nil, err
		}
		m.under = newSubtree(filepath.Clean(dir))
	}
	return m, nil
}

// narrow keeps only the statuses that a verb applies to, so that no other task is even read.
func (m *matcher) narrow(applies func(task.Status) bool) {
	m.Statuses = slices.DeleteFunc(slices.Clone(m.Statuses), func(status task.Status) bool { return !applies(status) })
}

func (m *matcher) matches(record *task.Record) bool {
	for key, want := range m.Meta {
		if value, ok := record.Meta[key]; !ok || value != want {
			return false
		}
	}
	return slices.Contains(m.Statuses, record.Status) && allows(m.Queues, record.Queue) && allows(m.Groups, record.Group) &&
		!m.tooOld(record) && (m.under == nil || m.under.contains(string(record.Cwd)))
}

func (m *matcher) tooOld(record *task.Record) bool { return record.CreatedAt.Before(m.since) }

// allows reports whether a value is in a list, or the list is empty.
func allows[T comparable](list []T, value T) bool {
	return len(list) == 0 || slices.Contains(list, value)
}

// subtree is a directory and all below it, by whatever symbolic links they were reached.
type subtree struct {
	spelt, real string
	known       map[string]bool // many tasks share a directory
}

func newSubtree(dir string) *subtree {
	return &subtree{spelt: dir, real: realPath(dir), known: map[string]bool{}}
}

func (s *subtree) contains(dir string) bool {
	inside, ok := s.known[dir]
	if !ok {
		inside = isUnder(dir, s.spelt) || isUnder(realPath(dir), s.real)
		s.known[dir] = inside
	}
	return inside
}

func isUnder(dir, top string) bool {
	return strings.HasPrefix(dir+"/", strings.TrimSuffix(top, "/")+"/")
}

// realPath resolves the links in as much of an absolute path as still exists.
func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	parent := filepath.Dir(path)
	if parent == path {
		return path
	}
	return filepath.Join(realPath(parent), filepath.Base(path))
}
