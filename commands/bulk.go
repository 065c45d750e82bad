package commands

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strconv"
	"time"

	"tasks/commands/render"
	"tasks/exec"
	"tasks/exec/request"
	"tasks/exec/request/option"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// bulk is what `each` and `run --batch` share: the group and its -j, the printing of each
// task's output, the progress line and the summary.
type bulk struct {
	*env
	jobs       int
	keepOrder  bool
	tag        bool
	failFast   bool
	showOutput bool
	typed      bool // the input comes from the terminal

	group    string           // as it was given or made up
	sawLot   bool             // some tasks have been admitted
	admitted []exec.Admission // kept only for JSON
	finished []*exec.Task     // likewise
}

func (b *bulk) jobsFlag(usage string) *option.Option {
	return &option.Option{Name: "jobs", Short: 'j', Arg: "N", Usage: usage, Excludes: []string{"queue"}, Value: option.Number(&b.jobs, 1, task.MaxSlots)}
}

func (b *bulk) keepOrderFlag() *option.Option {
	return &option.Option{Name: "keep-order", Short: 'k', Usage: "print outputs in the order of the input", Value: option.Switch(&b.keepOrder)}
}

func (b *bulk) tagFlag() *option.Option {
	return &option.Option{Name: "tag", Usage: "start each line with its item and a tab", Value: option.Switch(&b.tag)}
}

// formGroup puts a request in its group's queue under -j, and makes up a group if that needs one.
func (b *bulk) formGroup(r *request.Request, owner string, needed bool) {
	if r.Group == "" && (needed || b.jobs > 0) {
		r.Group = fmt.Sprintf("g%08x", rand.Uint32())
	}
	b.group = r.Group
	if b.jobs > 0 {
		r.Jobs = b.jobs
		r.Queue = task.GroupQueue(owner, r.Group)
	}
}

// noteIgnoredJobs says so if the group's queue was made by hand, with other slots than -j asks for.
func (b *bulk) noteIgnoredJobs(m *exec.Manager, r *request.Request) {
	if !r.InGroupQueue() {
		return
	}
	slots, _ := m.Queues.OwnSlots(r.Queue) // queues that cannot be read refuse the tasks, which says why
	if slots != 0 && slots != r.Jobs {
		b.note("-j %d is ignored: queue %s was made by hand, and runs %d at once; to change that: %s", r.Jobs, r.Queue, slots,
			textutil.ShellLine([]string{"tasks", "queue", "set", r.Queue, "--slots", strconv.Itoa(r.Jobs)}))
	}
}

// foreground runs one of the manager's bulk runs to its end, and then sums up.
func (b *bulk) foreground(interrupt context.Context, m *exec.Manager, run func(exec.BulkOptions) (*exec.Tally, error)) error {
	options := exec.BulkOptions{
		InOrder: b.keepOrder, FailFast: b.failFast, Asking: b.noteApprovalsOnce(), Admitted: b.noteLotOfWait,
		Finished: func(t *exec.Task) error { return b.showFinished(m, t) },
		Progress: b.tallyProgress(),
	}
	tally, err := run(options)
	b.meter.Stop()
	if tally == nil || err != nil && tally.Done() == 0 {
		return b.showDocument(err)
	}
	if isClosedPipe(err) {
		if tally.ExitCode() == 0 && !tally.AllCompleted() {
			return exitCode(task.ExitStopped)
		}
		return exitCode(tally.ExitCode())
	}
	summary := exec.StartPrinting(func() error {
		b.summarize(tally, err)
		return nil
	})
	_, _ = summary.Wait(interrupt, nil) // notes have nowhere to report their own failure
	if err == nil && tally.ExitCode() == 0 && !tally.Interrupted {
		err = tally.Removal()
	}
	if err := b.showDocument(err); err != nil {
		return err
	}
	if tally.ExitCode() == 0 && tally.Interrupted {
		return context.Cause(interrupt)
	}
	return exitCode(tally.ExitCode())
}

// tallyProgress starts the meter, or returns nil if there is to be none. The caller must stop it.
func (b *bulk) tallyProgress() func(*exec.Tally) {
	// The program at the other end of a pipe may write to the same terminal, whenever it likes.
	// So does someone who types.
	if b.typed || b.showOutput && isPipe(b.Out) {
		return nil
	}
	b.meter = render.NewMeter(b.Err)
	if b.meter == nil {
		return nil
	}
	return func(t *exec.Tally) { b.meter.Set(render.Tallied(t, time.Now())) }
}

// noteLotOfWait is noteLot for a caller who waits, and so must hear once of tasks that are held.
func (b *bulk) noteLotOfWait(lot []exec.Admission) {
	if !b.sawLot {
		b.sawLot = true
		b.noteHeld((&exec.Submission{Admissions: lot}).Tasks())
	}
	b.noteLot(lot)
}

func (b *bulk) noteLot(lot []exec.Admission) {
	b.noteAdmissions(lot)
	if b.structured() {
		b.admitted = append(b.admitted, lot...)
	}
}

func (b *bulk) showFinished(m *exec.Manager, t *exec.Task) error {
	if b.structured() {
		b.finished = append(b.finished, t)
	} else if b.showOutput {
		if err := b.printOutput(m, t); err != nil {
			return err
		}
	}
	b.noteCaveats(t)
	return nil
}

// bulkDocument is the JSON of a batch, and of each.
type bulkDocument struct {
	Group string           `json:"group,omitempty"`
	Tasks []exec.Admission `json:"tasks"`
}

func (b *bulk) showDocument(failure error) error {
	if failure != nil && len(b.admitted) == 0 {
		return failure
	}
	submission := exec.Submission{Admissions: append([]exec.Admission{}, b.admitted...)}
	submission.Replace(b.finished)
	return showPartial(b.printer, bulkDocument{b.group, submission.Admissions}, failure, silent)
}

func (b *bulk) summarize(tally *exec.Tally, failure error) {
	if tally.Total == 0 && !tally.Interrupted {
		return
	}
	failures := tally.Failures()
	for _, t := range failures {
		headline, details := render.Failure(t)
		b.note("%s", headline)
		for _, line := range details {
			b.printStderr(line)
		}
	}
	line := render.Counts(tally, time.Now())
	if tally.Interrupted {
		line = "interrupted: " + line
	} else if len(failures) == exec.MaxFailures && tally.Failed+tally.Cancelled > len(failures) {
		line += fmt.Sprintf("; the first %d are above", len(failures))
	}
	b.note("%s%s", line, b.howToGoOn(tally, failure))
}

func (b *bulk) howToGoOn(tally *exec.Tally, failure error) string {
	switch {
	case b.group == "" || tally.AllCompleted() || tally.Unknown > 0:
		return ""
	case tally.NeedsRestart:
		return "; an id runs once, so to try one again: tasks restart ID"
	}
	advice := "the same command with --group " + textutil.ShellLine([]string{b.group}) + " does the rest"
	if failure != nil { // such as a bad item, at which it would stop again
		return "; once the error is mended, " + advice
	}
	return "; " + advice
}

// resumption counts the tasks that a run found in its group.
type resumption struct{ done, active int }

func (r *resumption) count(admissions []exec.Admission) {
	for _, admission := range admissions {
		switch {
		case admission.DoneEarlier():
			r.done++
		case admission.Resumed():
			r.active++
		}
	}
}

func (b *bulk) noteResumption(r resumption) {
	if r != (resumption{}) {
		b.note("resumed: %d done earlier, %d already there", r.done, r.active)
	}
}
