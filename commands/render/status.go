package render

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"tasks/exec"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
	"tasks/taskfs/units"
)

// sheet writes labelled lines, and skips those with nothing to say.
type sheet struct {
	w      io.Writer
	screen Screen
	now    time.Time
}

const labelWidth = 12

func (s sheet) styled(label string, value cell) {
	if value.text != "" {
		_, _ = fmt.Fprintf(s.w, "%s %s\n", s.screen.paint(dim, pad(label, labelWidth)), s.screen.paint(value.style, Clean(value.text)))
	}
}

// prose is line for sentences, which a terminal gets wrapped. Paths and commands stay whole, to be copied.
func (s sheet) prose(label, text string) {
	if !s.screen.Terminal {
		s.line(label, text)
		return
	}
	for _, part := range wrap(Clean(text), s.screen.Width-labelWidth-1) {
		s.line(label, part)
		label = ""
	}
}

func (s sheet) line(label, value string) { s.styled(label, cell{text: value}) }

func (s sheet) linef(when bool, label, format string, args ...any) {
	if when {
		s.line(label, fmt.Sprintf(format, args...))
	}
}

func (s sheet) time(label string, t time.Time) {
	s.linef(!t.IsZero(), label, "%s (%s)", t.In(s.now.Location()).Format(time.DateTime), relative(t, s.now))
}

const (
	statusPreviewLines = 10
	maxLastLine        = 200
)

// Status writes all that is known of one task.
func Status(w io.Writer, screen Screen, t *exec.Task, now time.Time) {
	s := sheet{w, screen, now}
	s.styled("id", cell{t.ID, bold})
	s.line("name", t.Name)
	s.styled("status", state(t))
	s.prose("waiting for", WaitingFor(t))
	if t.Approval != nil {
		s.styled("approval", cell{t.Approval.Subject(), yellow})
		s.line("answer with", t.Approval.Commands(t.ID))
	}
	if t.Result != nil && t.Result.Error != nil {
		s.prose("error", fmt.Sprintf("%s (%s)", t.Result.Error.Message, t.Result.Error.Code))
	}
	if t.Stop != nil {
		s.stop(t.Stop)
	}
	s.line("progress", progress(t.Progress))
	if t.Activity != nil {
		s.line("activity", fmt.Sprintf("%s (%s)", activity(t.Activity), relative(t.Activity.At, now)))
	}
	s.line("spend", fullSpend(t.Spend))
	s.styled("denied", cell{DeniedActions(t.DeniedActions), yellow})
	s.request(t)
	s.service(t)
	s.linef(t.PID != 0, "pid", "%d (supervisor %d)", t.PID, t.SupervisorPID)
	s.line("host", t.Host)
	if backend, job := t.Job(); job != nil {
		s.line(backend+" job", job.ID)
		s.line("node", job.Node)
	}
	s.time("created", t.CreatedAt)
	s.line("ran", ran(t, now))
	if t.Result == nil {
		s.time("deadline", t.DeadlineAt)
	}
	s.time("finished", t.FinishedAt)
	s.line("dir", t.Dir)
	if t.Result != nil {
		s.result(t.Result)
	} else if screen.Terminal && t.Status == task.Running {
		s.prose("last line", textutil.Clip(t.LastLine(), maxLastLine))
	}
}

func (s sheet) stop(stop *task.Cause) {
	why := fmt.Sprintf("%s, by %s", stop.Origin, stop.RequestedBy)
	if s.screen.Terminal {
		why = plainStop(stop)
	} else if stop.Reason != "" {
		why += ", as " + stop.Reason
	}
	s.line("stop", why+", "+relative(stop.RequestedAt, s.now))
}

func (s sheet) request(t *exec.Task) {
	s.prose("description", t.Description)
	s.line("agent", strings.TrimSpace(t.Agent+" "+t.Model))
	s.line("allow", string(t.Allow))
	s.line("command", t.CommandLine())
	s.line("shell", t.Shell())
	s.line("cwd", t.Cwd)
	s.linef(t.Owner != exec.DefaultOwner, "owner", "%s", t.Owner)
	s.linef(t.Queue != task.DefaultQueue, "queue", "%s", t.Queue)
	for _, name := range slices.Sorted(maps.Keys(t.SlotEnv)) {
		s.line("slot", name+"="+t.SlotEnv[name])
	}
	s.linef(t.Priority != 0, "priority", "%d", t.Priority)
	s.limits(t)
	s.line("parent", t.Parent)
	s.line("resumed from", t.ResumedFrom)
	s.line("restart of", t.RestartOf)
	s.line("restarted as", t.RestartedAs)
	s.line("group", t.Group)
	for _, label := range t.Labels() {
		s.line("meta", label)
	}
}

func (s sheet) result(r *task.Result) {
	if r.ExitCode != nil {
		s.line("exit code", strconv.Itoa(*r.ExitCode))
	}
	s.line("signal", r.Signal)
	s.linef(r.Resources != task.Resources{}, "used", "%.2fs of CPU, %s of memory", r.Resources.CPUSeconds, units.Size(r.Resources.PeakMemoryBytes))
	s.linef(r.LeftoversKilled > 0, "leftovers", "%d killed", r.LeftoversKilled)
	s.linef(r.UndeliveredMessages > 0, "messages", "%d never delivered", r.UndeliveredMessages)
	s.linef(r.DroppedEvents > 0, "events", "%d dropped at a limit", r.DroppedEvents)
	s.linef(len(r.ChangedFiles) > 0, "changed", "%s", textutil.Clip(strings.Join(r.ChangedFiles, ", "), task.MaxFailureLength))
	s.line("worktree", r.KeptWorktree)
	s.styled("warning", cell{r.Warning, yellow})
	s.prose("summary", r.Summary)
	lines := previewLines(r.Output)
	if len(lines) > 0 {
		_, _ = fmt.Fprintln(s.w, s.screen.paint(dim, "output"))
	}
	if r.OutputTruncated && len(lines) > 0 || len(lines) > statusPreviewLines {
		lines = append([]string{"…"}, lines[max(len(lines)-statusPreviewLines, 0):]...)
	}
	for _, line := range lines {
		_, _ = fmt.Fprintln(s.w, "  "+line)
	}
}

// previewLines makes a task's output safe to print, line by line.
func previewLines(output string) (lines []string) {
	for line := range strings.Lines(strings.TrimRight(textutil.PlainText(output), "\n")) {
		lines = append(lines, Clean(strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "    ")))
	}
	return lines
}

func (s sheet) limits(t *exec.Task) {
	how := ""
	switch t.MemoryEnforcer {
	case task.EnforcedByKernel:
		how = ", enforced by the kernel"
	case task.EnforcedBySupervisor:
		how = ", measured by the supervisor"
	}
	s.linef(t.MemoryLimit != 0, "memory", "at most %s%s", units.Size(t.MemoryLimit), how)
	s.linef(t.Nice != 0, "nice", "%d", t.Nice)
}
