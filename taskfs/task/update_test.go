package task_test

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"tasks/taskfs/task"
)

func encoded(t *testing.T, worker task.Worker) string {
	t.Helper()
	data, err := json.Marshal(worker)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestSpendFromRunningTotals(t *testing.T) {
	worker := task.Worker{Totals: task.Spend{InputTokens: 500, CostUSD: new(0.1)}} // as a resume inherits them
	for _, step := range []struct {
		totals task.Spend
		want   string
	}{
		{task.Spend{InputTokens: 600}, `{"input_tokens":100,"output_tokens":0}`},
		{task.Spend{CostUSD: new(0.3)}, `{"input_tokens":100,"output_tokens":0,"cost_usd":0.2}`},
		{task.Spend{InputTokens: 600, CostUSD: new(0.3)}, `{"input_tokens":100,"output_tokens":0,"cost_usd":0.2}`},
		{task.Spend{InputTokens: 50}, `{"input_tokens":150,"output_tokens":0,"cost_usd":0.2}`}, // it began again
	} {
		worker.Apply(&task.WorkerUpdate{Totals: step.totals}, time.Time{})
		if got := encoded(t, worker); !strings.Contains(got, `"spend":`+step.want) {
			t.Fatalf("got %s, want the spend %s", got, step.want)
		}
	}
}

func TestMergedUpdatesLeaveTheSameWorker(t *testing.T) {
	call := task.ToolCall{ID: "1", Name: "sh"}
	events := []task.Event{
		task.MessageStarted("a"), task.MessageContinued("b"), task.MessageContinued(strings.Repeat("é", 100)),
		task.ToolStarted(call), task.ToolFinished(call, task.ToolDenied), task.TurnRetrying("429"), task.TurnFinished(),
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var stepwise, batched task.Worker
		var batch task.WorkerUpdate
		for total := range int64(12) {
			update := task.WorkerUpdate{Spend: task.Spend{OutputTokens: 1}, Totals: task.Spend{InputTokens: total}}
			update.Add(events[random.IntN(len(events))])
			stepwise.Apply(&update, time.Time{})
			batch.Merge(&update)
			if random.IntN(3) == 0 {
				batched.Apply(&batch, time.Time{})
				batch = task.WorkerUpdate{}
			}
		}
		batched.Apply(&batch, time.Time{})
		if got, want := encoded(t, batched), encoded(t, stepwise); got != want {
			t.Fatalf("in batches\n%s\none by one\n%s", got, want)
		}
	}
}
