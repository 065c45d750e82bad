package render

import (
	"fmt"

	"tasks/exec"
)

// attentionLines says what a running agent is waiting for, and how to give it that.
func attentionLines(a exec.Attention) []string {
	if a.Approval != nil {
		return []string{
			fmt.Sprintf("%s needs an answer: %s", a.ID, a.About),
			fmt.Sprintf("  asks: %s", a.Approval),
			"  next: " + a.Approval.Commands(a.ID),
		}
	}
	lines := []string{fmt.Sprintf("%s has ended its turn: %s", a.ID, a.About)}
	if a.Activity.Text != "" {
		lines = append(lines, "  error: "+a.Activity.Text)
	}
	return append(lines, fmt.Sprintf("  next: tasks output %s, then tasks msg %[1]s TEXT or tasks msg %[1]s --eof", a.ID))
}
