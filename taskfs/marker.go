package taskfs

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"tasks/taskfs/disk"
	"tasks/taskfs/journal"
	"tasks/taskfs/task"
)

// When a transaction must wait, for room or for the lock, a stop or an exit is kept in a fallback
// marker: a symbolic link whose target is the text. A short link needs no disk block and
// appears atomically, and the first one made stands. A later transaction stores it properly.

func (r Runtime) writeMarker(name string, fields ...string) error {
	err := disk.Symlink(strings.Join(fields, " "), r.dir.file(name))
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	_ = disk.SyncDir(r.dir.Path()) // the marker is in force even if it is not durable
	return nil
}

// readMarker returns "" if there is no marker.
func (r Runtime) readMarker(name string) string {
	text, err := os.Readlink(r.dir.file(name))
	if err != nil {
		return ""
	}
	return text
}

func millis(t time.Time) string { return strconv.FormatInt(t.UnixMilli(), 10) }

// MarkStop keeps a stop that is not stored yet, where Load will find it. One that leaves room
// for a retry has a marker of its own, which goes with the attempt.
func (r Runtime) MarkStop(stop task.Stop) error {
	name := stopMarker
	if !stop.Final {
		name = deadlineMarker
	}
	byCancel := strconv.FormatBool(stop.ByCancel)[:1]
	fields := []string{string(stop.Origin), millis(stop.RequestedAt), byCancel, string(stop.RequestedBy)}
	if stop.Spares { // a short link has no room for its Reason
		fields = append(fields, sparesField)
	}
	return r.writeMarker(name, fields...)
}

const sparesField = "s"

// MarkedStop reports whether MarkStop has kept a final stop.
func (r Runtime) MarkedStop() bool { return r.readMarker(stopMarker) != "" }

// applyStopMarker adds what MarkStop kept to an active task's record.
func (r Runtime) applyStopMarker(record *task.Record) {
	if !record.Status.Active() {
		return
	}
	stops := r.appendMarkedStop(nil, stopMarker)
	if record.Status == task.Running && (record.Timeout > 0 || record.IdleTimeout > 0) {
		stops = r.appendMarkedStop(stops, deadlineMarker)
	}
	slices.SortFunc(stops, func(a, b task.Stop) int { return a.RequestedAt.Compare(b.RequestedAt) })
	for _, stop := range stops {
		record.RequestStop(stop, 0)
	}
}

func (r Runtime) appendMarkedStop(stops []task.Stop, name string) []task.Stop {
	text := r.readMarker(name)
	if text == "" {
		return stops
	}
	stop := task.Stop{Unstored: true, Final: name != deadlineMarker, Spares: strings.HasSuffix(text, " "+sparesField)}
	var ms int64
	_, err := fmt.Sscan(text, &stop.Origin, &ms, &stop.ByCancel, &stop.RequestedBy)
	if err != nil || !stop.Origin.Known() {
		return stops
	}
	stop.RequestedAt = time.UnixMilli(ms).UTC()
	return append(stops, stop)
}

// ForgetDeadline removes the marker of the deadline that ended an attempt, if there is one.
func (r RuntimeTx) ForgetDeadline(key task.Key) {
	if r.tx.root.Dir(key).Runtime().readMarker(deadlineMarker) != "" {
		r.tx.files.add(journal.Remove, taskFile(key, deadlineMarker))
	}
}

// MarkNoCommand says that no command of the task runs, whatever its record says. It matters only
// while the supervisor lives, so it is not synced.
func (r Runtime) MarkNoCommand() error { return disk.Symlink("-", r.dir.file(noCommandMarker)) }

// UnmarkNoCommand takes that back.
func (r Runtime) UnmarkNoCommand() error { return disk.Remove(r.dir.file(noCommandMarker)) }

// MarkedNoCommand reports whether MarkNoCommand stands.
func (r Runtime) MarkedNoCommand() bool { return r.readMarker(noCommandMarker) != "" }

// NoCommandSince is when that marker was made, or the zero time.
func (r Runtime) NoCommandSince() time.Time {
	info, err := os.Lstat(r.dir.file(noCommandMarker))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime().UTC().Truncate(time.Microsecond)
}

// warned ends the marker of an exit that has a warning, whose text would not fit.
const warned = "!"

// MarkExit keeps the essentials of an ending that could not be stored.
func (r Runtime) MarkExit(end task.Ending, at time.Time) error {
	code := -1
	if end.Exit.Code != nil {
		code = *end.Exit.Code
	}
	fields := []string{
		millis(at), strconv.Itoa(code), strconv.Itoa(end.Exit.Signal),
		strconv.Itoa(end.Leftovers), strconv.FormatInt(end.OutputBytes, 10), failureField(end),
	}
	if end.Warning != "" {
		fields = append(fields, warned)
	}
	return r.writeMarker(exitMarker, fields...)
}

// failureField is a failure's CODE, or a worker's STATUS:CODE, since an agent can fail and
// still exit 0, or else "-".
func failureField(end task.Ending) string {
	report := end.Report
	switch {
	case end.Failure.Code != "":
		return string(end.Failure.Code)
	case end.FailsAsUnfinished():
		return string(task.CodeTurnFailed)
	case report.Status == "":
		return "-"
	case task.CheckID(string(report.Error.Code)) != nil:
		return string(report.Status) + ":"
	default:
		return string(report.Status) + ":" + string(report.Error.Code)
	}
}

// MarkedExit reads what MarkExit kept.
func (r Runtime) MarkedExit() (end task.Ending, at time.Time, ok bool) {
	var ms int64
	var code int
	var failure string
	text := r.readMarker(exitMarker)
	if _, err := fmt.Sscan(text, &ms, &code, &end.Exit.Signal, &end.Leftovers, &end.OutputBytes, &failure); err != nil {
		return task.Ending{}, time.Time{}, false
	}
	if code >= 0 {
		end.Exit.Code = &code
	}
	if end.Exit.Signal != 0 {
		end.Exit.SignalName = unix.SignalName(unix.Signal(end.Exit.Signal))
	}
	const unstored = "the details could not be stored"
	if strings.HasSuffix(text, " "+warned) {
		end.Warning = "something is missing or was left behind, and " + unstored
	}
	if status, claimed, isReport := strings.Cut(failure, ":"); isReport {
		end.Report = task.Report{Status: task.TurnStatus(status), Error: task.Failure{Code: task.Code(claimed), Message: unstored}}
	} else if failure != "-" {
		end.Failure = task.Failure{Code: task.Code(failure), Message: unstored}
	}
	return end, time.UnixMilli(ms).UTC(), true
}
