package top

import (
	"context"
	"fmt"
	"strconv"
	"time"

	tea "charm.land/bubbletea/v2"

	"tasks/commands/render"
	"tasks/exec"
	"tasks/taskfs/task"
	"tasks/taskfs/units"
)

// actor changes tasks, through the calls that the verbs make, in the order of the keys.
type actor struct {
	manager *exec.Manager
	idle    chan struct{} // closed when the latest action has ended
}

func newActor(manager *exec.Manager) actor {
	idle := make(chan struct{})
	close(idle)
	return actor{manager: manager, idle: idle}
}

// outcome is how an action went.
type outcome struct {
	words     string
	successor string // the id of the task that stands for the one it restarted
	err       error
}

// do starts the action itself: the toolkit would drop it if the next key were q.
func (a *actor) do(action func() outcome) tea.Cmd {
	previous := a.idle
	done := make(chan struct{})
	a.idle = done
	var result outcome
	go func() {
		defer close(done)
		<-previous
		result = action()
	}()
	return func() tea.Msg {
		<-done
		return result
	}
}

func (a *actor) wait() { <-a.idle }

func only(t *exec.Task) exec.Selection { return exec.Selection{Refs: []string{t.ID}} }

func (a *actor) cancel(t *exec.Task) tea.Cmd {
	return a.do(func() outcome {
		_, err := a.manager.Cancel(context.Background(), only(t), exec.CancelOptions{Grace: units.Unset, NoWait: true})
		return outcome{words: "asked " + render.Called(t) + " to stop", err: err}
	})
}

// restart stops the task only if it was running when the user was asked.
func (a *actor) restart(t *exec.Task) tea.Cmd {
	return a.do(func() outcome {
		options := exec.RestartOptions{Selection: only(t), Force: t.Status == task.Running}
		submission, err := a.manager.Restart(options, exec.Intent{})
		if err != nil {
			return outcome{err: err}
		}
		if submission.Refusal != nil {
			return outcome{err: submission.Refusal}
		}
		admission := submission.Admissions[0]
		return outcome{words: restartWords(t, admission), successor: admission.ID}
	})
}

func restartWords(t *exec.Task, admission exec.Admission) string {
	switch {
	case admission.LeftQueued():
		return render.Called(t) + " has not started yet, so it is left as it is"
	case admission.Admission == exec.Replayed:
		return fmt.Sprintf("%s is already %s as task %s, so nothing was started", render.Called(t), admission.Status, admission.ID)
	}
	return render.Called(t) + " was restarted as task " + admission.ID
}

func (a *actor) reprioritise(t *exec.Task, by int) tea.Cmd {
	return a.do(func() outcome {
		current, err := a.manager.Current(t) // the list may not have caught up with the last key
		if err != nil {
			return outcome{err: err}
		}
		priority := strconv.Itoa(current.Priority + by)
		var edit exec.EditOptions
		if err := edit.Options().Find("priority").Assign("priority", priority); err != nil {
			return outcome{err: err}
		}
		_, err = a.manager.Edit([]string{t.ID}, &edit)
		return outcome{words: render.Called(t) + " has priority " + priority, err: err}
	})
}

// answer answers the approval that the user was shown, and no later one.
func (a *actor) answer(t *exec.Task, answer task.Answer) tea.Cmd {
	return a.do(func() outcome {
		_, err := a.manager.Inbox.Answer(t.ID, t.Approval.ID, answer, time.Now())
		return outcome{words: fmt.Sprintf("%s: %s", answer, t.Approval), err: err}
	})
}

func (a *actor) send(t *exec.Task, line string) tea.Cmd {
	return a.do(func() outcome {
		_, err := a.manager.Inbox.Send(t.ID, &line, false)
		return outcome{err: err}
	})
}
