package agent

import (
	"github.com/tidwall/gjson"

	"tasks/taskfs/task"
)

// meter counts a turn request by request, so that a stop loses little, and then takes the
// agent's own sum for whatever that left out.
type meter struct{ turn task.Spend }

func (m *meter) read(l *line, profile *task.Profile, update *task.WorkerUpdate) {
	for value := range l.all(profile.RequestSpend) {
		m.add(parseSpend(value), update)
	}
	for value := range l.all(profile.TurnSpend) {
		m.add(parseSpend(value).Beyond(m.turn), update)
	}
	for value := range l.all(profile.ConversationSpend) {
		update.Totals = update.Totals.Updated(parseSpend(value))
	}
}

func (m *meter) add(spend task.Spend, update *task.WorkerUpdate) {
	m.turn = m.turn.Plus(spend)
	update.Spend = update.Spend.Plus(spend)
}

func (m *meter) endTurn() { m.turn = task.Spend{} }

// parseSpend reads an object with the keys of task.Spend.
func parseSpend(value gjson.Result) (spend task.Spend) {
	for _, tokens := range numbers(value.Get("input_tokens")) {
		spend = spend.Plus(task.Spend{InputTokens: tokens.Int()})
	}
	for _, tokens := range numbers(value.Get("output_tokens")) {
		spend = spend.Plus(task.Spend{OutputTokens: tokens.Int()})
	}
	for _, cost := range numbers(value.Get("cost_usd")) {
		spend = spend.Plus(task.Spend{CostUSD: &cost.Num})
	}
	return spend
}

// numbers is a number alone, or those of a list.
func numbers(value gjson.Result) (found []gjson.Result) {
	for item := range items(value) {
		if item.Type == gjson.Number {
			found = append(found, item)
		}
	}
	return found
}
