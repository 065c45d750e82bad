package task_test

import (
	"strings"
	"testing"

	"tasks/taskfs/task"
)

func TestAssess(t *testing.T) {
	host := task.Space{Boot: "a", Namespace: task.HostNamespace}
	rebooted := task.Space{Boot: "b", Namespace: task.HostNamespace}
	sandbox := task.Space{Boot: "a", Namespace: 7, Born: 100}
	laterSandbox := task.Space{Boot: "a", Namespace: 8, Born: 200}
	masked := task.Space{Boot: "c", BootMasked: true, Namespace: task.HostNamespace}
	blank := task.Space{Namespace: task.HostNamespace}
	shorterBoot := task.Moment{Time: at(99).Time, Uptime: 1}
	clockSet := task.Moment{Time: at(9999).Time, Uptime: at(99).Uptime}
	marked := exited(3)
	const present, absent = task.Present, task.Absent

	// The task's deadline is at 65, and its grace ends at 75.
	for name, c := range map[string]struct {
		ranIn, seenFrom task.Space
		evidence        task.Evidence
		stopped         bool
		want            task.Condition
		message         string // a part of the failure's
	}{
		"all is well":                  {host, host, task.Evidence{Supervisor: present, Now: at(74)}, false, task.Supervised, ""},
		"past deadline and grace":      {host, host, task.Evidence{Supervisor: present, Now: at(75)}, false, task.Overdue, ""},
		"the lock cannot be probed":    {host, host, task.Evidence{Now: at(99)}, false, task.Undetermined, ""},
		"settled while looking":        {host, host, task.Evidence{Supervisor: absent, RecordChanged: true}, false, task.Outdated, ""},
		"ended on a full disk":         {host, host, task.Evidence{Supervisor: present, Exit: &marked, Now: at(99)}, false, task.Storing, ""},
		"and then lost":                {host, sandbox, task.Evidence{Supervisor: absent, Exit: &marked}, false, task.Ended, ""},
		"failed to start, then lost":   {host, host, task.Evidence{Supervisor: absent, Exit: &marked, Unlaunched: true}, false, task.Ended, ""},
		"never forked":                 {host, host, task.Evidence{Supervisor: absent, Unlaunched: true}, false, task.Unstarted, "supervisor died"},
		"never forked, and stopped":    {host, host, task.Evidence{Supervisor: absent, Unlaunched: true}, true, task.Ended, "supervisor died"},
		"never forked, sandbox over":   {sandbox, host, task.Evidence{Supervisor: absent, Unlaunched: true, ContextEnded: true}, false, task.Vanished, "sandbox"},
		"no proof outlasts a reboot":   {host, rebooted, task.Evidence{Supervisor: absent, Unlaunched: true}, false, task.Lost, "restarted"},
		"alive on another machine":     {host, rebooted, task.Evidence{Supervisor: present, Now: at(99)}, false, task.Supervised, ""},
		"a container's boot id":        {masked, host, task.Evidence{Supervisor: absent, Unlaunched: true, Now: at(99)}, false, task.Unstarted, "supervisor died"},
		"no boot id":                   {host, blank, task.Evidence{Supervisor: absent, Now: at(99)}, false, task.Lost, "supervisor died"},
		"no boot id, and a reboot":     {blank, blank, task.Evidence{Supervisor: absent, Unlaunched: true, Now: shorterBoot}, false, task.Lost, "restarted"},
		"no boot id, and perhaps one":  {masked, masked, task.Evidence{Supervisor: absent, Unlaunched: true, Now: clockSet}, false, task.Lost, "not known"},
		"supervisor killed":            {host, host, task.Evidence{Supervisor: absent, Now: at(99)}, false, task.Lost, "supervisor died"},
		"in a copy":                    {host, host, task.Evidence{Supervisor: absent, MayBeForeign: true, Exit: &marked}, false, task.Undetermined, ""},
		"in an adopted copy":           {host, host, task.Evidence{Supervisor: absent, Disowned: "a copy", Unlaunched: true}, false, task.Ended, "a copy"},
		"ended before it was copied":   {host, host, task.Evidence{Supervisor: absent, Disowned: "a copy", Exit: &marked}, false, task.Ended, ""},
		"the host reaches a sandbox":   {sandbox, host, task.Evidence{Supervisor: absent, WitnessHeld: true}, false, task.Lost, "sandbox"},
		"a sandbox not the host":       {host, sandbox, task.Evidence{Supervisor: absent}, false, task.OutOfSight, "supervisor died"},
		"another sandbox that lives":   {sandbox, laterSandbox, task.Evidence{Supervisor: absent, WitnessHeld: true}, false, task.OutOfSight, "sandbox"},
		"another sandbox that is over": {sandbox, laterSandbox, task.Evidence{Supervisor: absent}, false, task.Vanished, "sandbox"},
	} {
		t.Run(name, func(t *testing.T) {
			r := runningRecord()
			r.Run.Space = c.ranIn
			c.evidence.Here = c.seenFrom
			if c.stopped {
				r.RequestStop(stopBy(task.OriginTargeted), 0)
			}
			got := r.Assess(c.evidence)
			message := got.Ending.Failure.Message
			if got.Condition != c.want || !strings.Contains(message, c.message) || c.message == "" && message != "" {
				t.Errorf("got condition %d, %q; want %d, %q", got.Condition, message, c.want, c.message)
			}
			if c.evidence.Exit != nil && got.Condition.Decided() && got.Ending.Exit != marked.Exit {
				t.Errorf("the marked exit became %+v", got.Ending.Exit)
			}
		})
	}
}
