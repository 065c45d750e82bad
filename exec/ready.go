package exec

import (
	"bytes"
	"context"
	"errors"
	"net"
	"regexp"
	"strconv"
	"time"

	"tasks/taskfs"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/tasklog"
)

// Readiness is what shows that a task is up. All that is given must hold.
type Readiness struct {
	Output *regexp.Regexp
	Port   int
}

const (
	// portInterval paces the one wait for which the system has no notification.
	portInterval = 25 * time.Millisecond
	// matchOverlap is how much earlier output a match may reach back into.
	matchOverlap = 64 << 10
)

// WaitReady waits until a task is ready, and reports false if it ended first.
func (m *Manager) WaitReady(ctx context.Context, t *Task, want Readiness) (now *Task, ready bool, err error) {
	if err := m.checkDeadlocks([]*Task{t}, false); err != nil {
		return nil, false, err
	}
	key, matcher := t.key(), &outputMatcher{pattern: want.Output, matched: want.Output == nil}
	err = m.watch(ctx, func(w *taskfs.Watcher) (done bool, err error) {
		if now, err = m.observe(key); err != nil {
			return false, err
		}
		if err := matcher.catchUp(m.root, key); err != nil {
			return false, err
		}
		ready = matcher.matched && (want.Port == 0 || now.Status == task.Running && listening(want.Port))
		switch {
		case ready || now.Result != nil:
			return true, nil
		case !matcher.matched:
			w.Activity(key)
		default:
			w.Outcome(key)
			w.SweepEvery(portInterval)
		}
		return false, nil
	})
	if err != nil {
		return nil, false, err
	}
	tasks := []*Task{now}
	if m.Detail(tasks); !ready { // only then does the caller learn how it ended
		m.warnUnlessReadOnly(m.raiseNotice(tasks, task.Seen))
	}
	return tasks[0], ready, nil
}

func listening(port int) bool {
	for _, host := range []string{"127.0.0.1", "::1"} {
		if conn, err := net.DialTimeout("tcp", net.JoinHostPort(host, strconv.Itoa(port)), time.Second); err == nil {
			_ = conn.Close()
			return true
		}
	}
	return false
}

// outputMatcher searches a growing log, reading each byte from the disk once.
type outputMatcher struct {
	pattern *regexp.Regexp
	matched bool
	offset  int64
	window  []byte
	stale   int // how much of the window has been searched
}

var errMatched = errors.New("matched")

func (o *outputMatcher) catchUp(root *taskfs.Root, key task.Key) error {
	if o.matched {
		return nil
	}
	log, err := root.Dir(key).Output()
	if err != nil {
		return err
	}
	err = log.Scan(o.offset, log.End, func(chunk tasklog.Chunk) error {
		if o.window = append(o.window, chunk.Data...); chunk.Missing > 0 || len(o.window) > 4*matchOverlap {
			return o.search(chunk.Missing > 0)
		}
		return nil
	})
	if o.offset = max(o.offset, log.End); err == nil {
		err = o.search(false)
	}
	if o.matched = errors.Is(err, errMatched); o.matched {
		return nil
	}
	return err
}

// search tries the window, then keeps its last lines, unless a gap follows them.
func (o *outputMatcher) search(gap bool) error {
	if len(o.window) > o.stale && o.pattern.Match(o.window) {
		return errMatched
	}
	kept := o.window[max(len(o.window)-matchOverlap, 0):]
	if gap {
		kept = nil
	} else if _, whole, found := bytes.Cut(kept, []byte("\n")); found && len(kept) < len(o.window) {
		kept = whole
	}
	o.window = o.window[:copy(o.window, kept)]
	o.stale = len(o.window)
	return nil
}

// ParsePattern reads a regular expression for Readiness, in which ^ and $ match at lines.
func ParsePattern(text string) (*regexp.Regexp, error) {
	if text == "" || len(text) > task.MaxTextBytes {
		return nil, fault.Invalidf("a pattern must hold from 1 to %d bytes", task.MaxTextBytes)
	}
	if _, err := regexp.Compile(text); err != nil {
		return nil, fault.Invalidf("%w", err)
	}
	return regexp.Compile("(?m)" + text)
}
