package supervisor

import (
	"tasks/exec/agent"
	"tasks/taskfs/ipc"
	"tasks/taskfs/task"
)

// attempt runs the task's command. An agent whose conversation has overflowed is compacted
// and continued, once, within the same deadline.
func (j *job) attempt() task.Ending {
	j.reopenInbox()
	end := j.runCommand(j.record().Command, input{stored: j.record().Stdin})
	a := j.record().Agent
	if !a.HasProfile() || len(a.Profile.Compact) == 0 || len(a.Profile.Resume) == 0 || !overflowed(end) {
		return end
	}
	j.run.Refresh(ipc.Notification{})
	conversation := j.record().Worker.Conversation
	if conversation == "" || j.stopping() {
		return end
	}
	bare := *a
	bare.Attachments = nil
	j.reopenInbox()
	compacted := j.runCommand(agent.Command(&bare, a.Profile.Compact, conversation), input{noTurn: true})
	switch {
	case j.stopping() || overflowed(compacted):
		return compacted
	case compacted.Report.Status == task.TurnFailed || compacted.Exit.Code == nil || *compacted.Exit.Code != 0:
		end.Report.Error = task.Failure{Code: task.CodeTurnFailed, Message: "the conversation was too long, and compacting it failed"}
		return end
	}
	j.run.Refresh(ipc.Notification{})
	return j.runCommand(agent.Command(&bare, a.Profile.Resume, j.record().Worker.Conversation), input{text: []byte(agent.ContinuePrompt)})
}

// reopenInbox lets an agent's next process take messages: the end of the last one's turn closed it.
func (j *job) reopenInbox() {
	if record := j.record(); record.Inbox.Closed && !record.Interactive {
		j.run.Update(func(record *task.Record, _ task.Moment) { record.Inbox.Closed = false })
	}
}

func overflowed(end task.Ending) bool { return end.Report.Error.Code == task.CodeContextLimit }
