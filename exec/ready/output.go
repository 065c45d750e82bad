// Package ready tells whether an attempt of a task is up: by its output, a port or a URL. A
// supervisor asks for --ready-*, and a wait for --until-*, so that both go by the same rules.
//
// Nothing here waits or stores. The caller asks again until the answer is yes.
package ready

import (
	"tasks/exec/output"
	"tasks/taskfs"
	"tasks/taskfs/task"
	"tasks/taskfs/tasklog"
)

// Output looks for a pattern in what a task's current attempt has printed.
type Output struct {
	Pattern *output.Pattern // nil matches at once

	matcher *output.Matcher
	attempt int
	matched bool
}

// Matches reads what the attempt has printed since the last call. Between two attempts nothing matches.
func (c *Output) Matches(dir taskfs.Dir, record *task.Record) (bool, error) {
	switch {
	case c.Pattern == nil:
		return true, nil
	case record.BetweenAttempts():
		return false, nil
	case c.matcher == nil || c.attempt != record.Attempt:
		c.matcher = output.NewMatcher(c.Pattern)
		c.attempt = record.Attempt
		c.matched = false
	}
	if c.matched {
		return true, nil
	}
	log, err := attemptLog(dir, record)
	if err != nil {
		return false, err
	}
	c.matched, err = c.matcher.Match(log, !record.Status.Active())
	return c.matched, err
}

// attemptLog is the part of the log that the current attempt has written.
func attemptLog(dir taskfs.Dir, record *task.Record) (*tasklog.Log, error) {
	log, err := dir.Logs().Output()
	if err != nil {
		return nil, err
	}
	start, known := record.AttemptStart(record.Attempt)
	if known && record.Attempt > 1 {
		log.Start = start
	}
	return log, nil
}

// BufferingHint is for a task that MayBeBuffering.
const BufferingHint = "many programs hold their output back without a terminal, so try run --tty"

// MayBeBuffering reports whether a command without a terminal is running, and has printed nothing.
func MayBeBuffering(dir taskfs.Dir, record *task.Record) bool {
	if record.Status != task.Running || !record.Run.InCommand() || record.TTY || record.Agent != nil {
		return false
	}
	log, err := attemptLog(dir, record)
	return err == nil && log.End <= log.Start
}
