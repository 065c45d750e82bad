package render

import (
	"fmt"
	"strconv"
	"strings"

	"tasks/taskfs/task"
)

// activity says in a few words what an agent is doing.
func activity(a *task.Activity) string {
	if a == nil {
		return ""
	}
	text := strings.Join(strings.Fields(a.Text), " ")
	switch {
	case a.Kind == task.ActivityRetry:
		return strings.TrimSuffix("retrying: "+text, ": ")
	case a.Kind == task.ActivityApproval:
		return "asks: " + text
	case a.Kind == task.ActivityIdle:
		return "idle"
	case text == "":
		return "working"
	}
	return text
}

// briefSpend is the cost if that is known, and else the tokens.
func briefSpend(s task.Spend) string {
	tokens := s.InputTokens + s.OutputTokens
	switch {
	case s.CostUSD != nil && *s.CostUSD > 0:
		return dollars(*s.CostUSD)
	case tokens == 0:
		return ""
	case tokens < 1000:
		return fmt.Sprintf("%d tok", tokens)
	case tokens < 999_500:
		return fmt.Sprintf("%.0fk tok", float64(tokens)/1e3)
	}
	return fmt.Sprintf("%.1fM tok", float64(tokens)/1e6)
}

func fullSpend(s task.Spend) string {
	if s == (task.Spend{}) {
		return ""
	}
	text := fmt.Sprintf("%d tokens in, %d out", s.InputTokens, s.OutputTokens)
	if s.CostUSD != nil {
		text += ", " + dollars(*s.CostUSD)
	}
	return text
}

func dollars(amount float64) string {
	if amount > 0 && amount < 0.01 {
		return fmt.Sprintf("$%.4f", amount)
	}
	return fmt.Sprintf("$%.2f", amount)
}

// withDenials puts the count of denied actions before other words, where a narrow column keeps it.
func withDenials(count int, words string) string {
	if count == 0 {
		return words
	}
	return strings.TrimSuffix(strconv.Itoa(count)+" denied, "+words, ", ")
}

// DeniedActions words a count of them. It is empty for none.
func DeniedActions(count int) string {
	switch count {
	case 0:
		return ""
	case 1:
		return "1 action that it was not allowed"
	}
	return fmt.Sprintf("%d actions that it was not allowed", count)
}
