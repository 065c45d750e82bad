package mcp_test

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"tasks/exec"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/tools/e2e/harness"
)

func TestApprove(t *testing.T) {
	t.Parallel()
	standIn, err := filepath.Abs("../../testdata/streams/acp.sh")
	if err != nil {
		t.Fatal(err)
	}
	w := harness.NewWorld(t)
	c := connect(t, w)
	script := fmt.Sprintf("WORK=.; . '%s'; open_session; for i in 1 2; do ask $i execute make$i; await outcome; done; end_turn", standIn)
	c.call("task_run", fmt.Sprintf(`{"id":"a","agent":"acp","prompt":"Go","command":["sh","-c",%q]}`, script))
	c.expect("task_wait", `{"task_id":"a","until_idle":true}`, "[timed_out,tasks.0.approval.title]", `[false,"make1"]`)
	c.expect("task_status", `{"task_id":"a"}`, "approval.title", "make1")
	poller := dial(t, w)
	poller.poll(poller.beginWait("a"), `"statusMessage":"a: waits for task_approve of make1"`)
	racerBegan := time.Now()
	c.expect("task_approve", `{"task_id":"a","always":true}`, "[approval.title,approval.answer]", `["make1","approved_always"]`)
	w.Tasks(t, "wait", "a", "--until-idle")
	expectLateAnswerRefused(t, w, racerBegan)
	c.expect("task_approve", `{"task_id":"a","deny":true}`, "[approval.title,approval.answer]", `["make2","denied"]`)
	c.expect("task_wait", `{"task_id":"a"}`, "tasks.0.result.denied_actions", "1")
}

// expectLateAnswerRefused plays a caller that began before the request that now waits. It runs in
// this process, because the binary cannot be held between its start and its look at the task.
func expectLateAnswerRefused(t *testing.T, w *harness.World, began time.Time) {
	t.Helper()
	m, err := exec.Open(exec.Options{Dir: w.Root, Owner: "default", Warn: func(err error) { t.Error(err) }})
	if err != nil {
		t.Fatal(err)
	}
	_, err = m.Inbox.Answer("a", "", task.Approved, began)
	if err == nil || fault.CodeOf(err) != fault.Refused {
		t.Fatalf("an answer to a later request: got %v, want a refusal", err)
	}
}
