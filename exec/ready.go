package exec

import (
	"context"
	"net"
	"regexp"
	"strconv"
	"time"

	"tasks/exec/output"
	"tasks/taskfs"
	"tasks/taskfs/task"
)

// Readiness is what shows that a task is up. All that is given must hold.
type Readiness struct {
	Output *regexp.Regexp
	Port   int
}

// portInterval paces the one wait for which the system has no notification.
const portInterval = 25 * time.Millisecond

// Ready waits until a task is ready, and reports false if it ended first.
func (s WaitService) Ready(ctx context.Context, t *Task, want Readiness) (now *Task, ready bool, err error) {
	if err := s.checkDeadlock([]*Task{t}, false); err != nil {
		return nil, false, err
	}
	matcher := output.NewMatcher(want.Output)
	matched := want.Output == nil
	err = s.watch(ctx, func(w *taskfs.Watcher) (done bool, err error) {
		now, err = s.observe(t.key)
		if err == nil && !matched {
			matched, err = matchLog(s.root.Dir(t.key), matcher)
		}
		if err != nil {
			return false, err
		}
		ready = matched && (want.Port == 0 || now.Status == task.Running && listening(want.Port))
		switch {
		case ready || now.Result != nil:
			return true, nil
		case !matched:
			w.Activity(t.key)
		default:
			w.Outcome(t.key)
			w.SweepEvery(portInterval)
		}
		return false, nil
	})
	if err != nil {
		return nil, false, err
	}
	tasks := []*Task{now}
	s.addDetails(tasks)
	if !ready { // only then does the caller learn how it ended
		s.engine.WarnUnlessReadOnly(s.acknowledge(tasks, task.Seen))
	}
	return tasks[0], ready, nil
}

func matchLog(dir taskfs.Dir, matcher *output.Matcher) (bool, error) {
	log, err := dir.Output()
	if err != nil {
		return false, err
	}
	return matcher.Match(log)
}

func listening(port int) bool {
	for _, host := range []string{"127.0.0.1", "::1"} {
		if conn, err := net.DialTimeout("tcp", net.JoinHostPort(host, strconv.Itoa(port)), time.Second); err == nil {
			_ = conn.Close() // nothing was sent
			return true
		}
	}
	return false
}
