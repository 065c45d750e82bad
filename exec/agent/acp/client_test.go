package acp

import (
	"context"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"tasks/taskfs/task"
)

// quietTask has no messages, and keeps what it is told.
type quietTask struct{ task.WorkerUpdate }

func (q *quietTask) Apply(update *task.WorkerUpdate)            { q.Merge(update) }
func (q *quietTask) NextMessage(context.Context) (string, bool) { return "", false }
func (q *quietTask) Wake()                                      {}

type discard struct{ io.Writer }

func (discard) Close() error { return nil }

func startClient(t Task) *Client {
	c := New(discard{io.Discard}, t, Options{Agent: &task.Agent{Profile: &task.Profile{}}, Dir: "/"})
	c.Start()
	synctest.Wait()
	return c
}

func TestSilenceEndsTheGreeting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := startClient(&quietTask{})
		time.Sleep(greetingTimeout + time.Second)
		over := c.Over()
		failure := c.Close().Judge(task.Ending{}).Failure
		if !over || failure.Code != task.CodeStartFailed || !strings.Contains(failure.Message, "did not answer within 2m") {
			t.Errorf("over is %t, and the failure is %v", over, failure)
		}
	})
}

// FuzzClient checks that whatever an agent says in a turn, Close returns, leaves no goroutine, and
// leaves no approval waiting.
func FuzzClient(f *testing.F) {
	const ask = `{"id":0,"method":"session/request_permission","params":{"sessionId":"s","toolCall":{"toolCallId":"t"},"options":[]}}` + "\n"
	f.Add(ask + ask + `{"id":3,"result":{"stopReason":"end_turn"}}`)
	f.Add(ask + `{"method":"$/cancel_request","params":{"requestId":0}}`)
	f.Add(strings.Repeat(ask, maxOpenRequests+1))
	f.Add(`{"id":3,"error":"text"}`)
	f.Add(`{"id":3,"result":[]}` + "\n" + ask)
	f.Add(`{"id":{},"method":"x"}` + "\n" + `{"id":3,"result":[` + strings.Repeat("0,", maxValues) + `0]}`)
	f.Fuzz(func(t *testing.T, output string) {
		synctest.Test(t, func(t *testing.T) {
			var heard quietTask
			c := startClient(&heard)
			for _, line := range []string{`{"id":1,"result":{"protocolVersion":1}}`, `{"id":2,"result":{"sessionId":"s"}}`} {
				c.Feed([]byte(line + "\n"))
				synctest.Wait()
			}
			c.Feed([]byte(output))
			c.Close()
			if heard.Conversation != "s" || len(heard.Asked) != len(heard.Resolved) {
				t.Errorf("the session is %q, with %d approvals asked and %d resolved", heard.Conversation, len(heard.Asked), len(heard.Resolved))
			}
		})
	})
}

func TestCachedAndThoughtTokensCountOnce(t *testing.T) {
	for total, want := range map[int64]task.Spend{
		120: {InputTokens: 100, OutputTokens: 20},
		125: {InputTokens: 100, OutputTokens: 25},
		185: {InputTokens: 160, OutputTokens: 25},
	} {
		usage := sdk.Usage{InputTokens: 100, OutputTokens: 20, CachedReadTokens: new(int64(60)), ThoughtTokens: new(int64(5)), TotalTokens: total}
		if got := spendOf(&usage); got != want {
			t.Errorf("a total of %d gives %+v", total, got)
		}
	}
}
