package commands

import (
	"context"
	"time"

	"tasks/commands/cli"
	"tasks/exec"
	"tasks/exec/request/option"
	"tasks/taskfs/task"
)

// answerOptions serves approve and deny, which differ only in their answer.
type answerOptions struct {
	*env
	answer     task.Answer
	always     bool
	approvalID string
	began      time.Time // before the root is opened, which can take a while
}

func approveVerb(e *env) *cli.Verb {
	o := &answerOptions{env: e, answer: task.Approved, began: time.Now()}
	verb := o.verb("approve", option.Set{
		{Name: "always", Usage: "let the agent do the like without asking again, as it defines that", Value: option.Switch(&o.always)},
	})
	verb.Summary = "Let an agent do what it has asked to"
	verb.Example = "tasks wait fix --until-idle\napproval_id=$(tasks status fix --field approval.id)\ntasks approve fix --approval \"$approval_id\""
	return verb
}

func denyVerb(e *env) *cli.Verb {
	o := &answerOptions{env: e, answer: task.Denied, began: time.Now()}
	verb := o.verb("deny", nil)
	verb.Summary = "Refuse what an agent has asked to do"
	verb.Example = "tasks msg fix 'Leave the tests alone.' && tasks deny fix"
	return verb
}

func (o *answerOptions) verb(name string, flags option.Set) *cli.Verb {
	return &cli.Verb{
		Name: name, Group: groupAgents, Args: "[FLAGS] TASK", MinArgs: 1, MaxArgs: 1,
		TaskStatuses: []task.Status{task.Running},
		Flags: append(flags, option.Set{
			{Name: "approval", Arg: "ID", Usage: "answer only the approval with this id", Value: option.Word(&o.approvalID)},
		}...),
		Details: "It answers the task's oldest approval, which status shows, unless that was asked after this command\n" +
			"began. It does not work from inside that task or its descendants.",
		Run: o.managed(o.run),
	}
}

func (o *answerOptions) run(_ context.Context, m *exec.Manager, args []string) error {
	if o.always {
		o.answer = task.ApprovedAlways
	}
	answered, err := m.Inbox.Answer(args[0], o.approvalID, o.answer, o.began)
	if err != nil {
		return err
	}
	return show(o.printer, answered, func() {
		o.note("%s: %s", answered.Approval.Answer, answered.Approval)
		if answered.Waiting > 0 {
			o.note("task %s waits for %d more", answered.ID, answered.Waiting)
		}
	})
}
