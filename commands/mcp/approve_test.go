package mcp_test

import (
	"fmt"
	"path/filepath"
	"testing"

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
	c.expect("task_approve", `{"task_id":"a","always":true}`, "[approval.title,approval.answer]", `["make1","approved_always"]`)
	w.Tasks(t, "wait", "a", "--until-idle")
	c.expect("task_approve", `{"task_id":"a","deny":true}`, "[approval.title,approval.answer]", `["make2","denied"]`)
	c.expect("task_wait", `{"task_id":"a"}`, "tasks.0.result.denied_actions", "1")
}
