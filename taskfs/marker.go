package taskfs

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"tasks/taskfs/disk"
	"tasks/taskfs/task"
)

// When the disk is too full for a transaction, a stop or an exit is kept in a fallback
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

// MarkStop keeps a stop that could not be stored, where Load will find it. A marker outlives
// an attempt, so it rules out a retry.
func (r Runtime) MarkStop(stop task.Stop) error {
	byCancel := strconv.FormatBool(stop.ByCancel)[:1]
	return r.writeMarker(stopMarker, string(stop.Origin), millis(stop.RequestedAt), byCancel, string(stop.RequestedBy))
}

// applyStopMarker adds what MarkStop kept to an active task's record.
func (r Runtime) applyStopMarker(record *task.Record) {
	if !record.Status.Active() {
		return
	}
	text := r.readMarker(stopMarker)
	if text == "" {
		return
	}
	stop := task.Stop{Unstored: true, Final: true}
	var ms int64
	_, err := fmt.Sscan(text, &stop.Origin, &ms, &stop.ByCancel, &stop.RequestedBy)
	if err != nil || !stop.Origin.Known() {
		return
	}
	stop.RequestedAt = time.UnixMilli(ms).UTC()
	record.RequestStop(stop, 0)
}

// MarkExit keeps the essentials of an ending that could not be stored.
func (r Runtime) MarkExit(end task.Ending, at time.Time) error {
	code := -1
	if end.Exit.Code != nil {
		code = *end.Exit.Code
	}
	return r.writeMarker(exitMarker, millis(at), strconv.Itoa(code), strconv.Itoa(end.Exit.Signal),
		strconv.Itoa(end.Leftovers), strconv.FormatInt(end.OutputBytes, 10), failureField(end))
}

// failureField is a failure's CODE, or a worker's STATUS:CODE, since an agent can fail and
// still exit 0, or else "-".
func failureField(end task.Ending) string {
	report := end.Report
	switch {
	case end.Failure.Code != "":
		return string(end.Failure.Code)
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
	if _, err := fmt.Sscan(r.readMarker(exitMarker), &ms, &code, &end.Exit.Signal, &end.Leftovers, &end.OutputBytes, &failure); err != nil {
		return task.Ending{}, time.Time{}, false
	}
	if code >= 0 {
		end.Exit.Code = &code
	}
	if end.Exit.Signal != 0 {
		end.Exit.SignalName = unix.SignalName(unix.Signal(end.Exit.Signal))
	}
	const unstored = "the details could not be stored"
	if status, claimed, isReport := strings.Cut(failure, ":"); isReport {
		end.Report = task.Report{Status: task.TurnStatus(status), Error: task.Failure{Code: task.Code(claimed), Message: unstored}}
	} else if failure != "-" {
		end.Failure = task.Failure{Code: task.Code(failure), Message: unstored}
	}
	return end, time.UnixMilli(ms).UTC(), true
}
