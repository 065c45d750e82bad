package acp

import (
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"path/filepath"

	sdk "github.com/coder/acp-go-sdk"

	"tasks/exec/agent"
	"tasks/taskfs/task"
)

// converse opens a session, and takes turns until no message is left.
func (c *Client) converse() Outcome {
	s := &session{link: c.link, Options: c.Options}
	disarm := context.AfterFunc(c.ctx, c.link.end) // there is no turn to cancel yet, so a stop hangs up
	err := s.open()
	disarm()
	switch {
	case errors.Is(err, errGone):
		return Outcome{unanswered: s.step}
	case err != nil:
		return Outcome{refusal: err}
	}
	c.reporter.begin(s.id)
	prompt := c.firstPrompt()
	for {
		report, err := c.takeTurn(s, prompt)
		if err != nil {
			return Outcome{unanswered: sdk.AgentMethodSessionPrompt}
		}
		mayGoOn := report.Status == task.TurnSucceeded || c.Interactive
		if c.ending() || !mayGoOn {
			return Outcome{report: report}
		}
		text, ok := c.task.NextMessage(c.ctx)
		if !ok {
			return Outcome{report: report}
		}
		prompt = []sdk.ContentBlock{sdk.TextBlock(text)}
	}
}

// firstPrompt gives attachments as links, which every agent must accept.
func (c *Client) firstPrompt() []sdk.ContentBlock {
	prompt := []sdk.ContentBlock{sdk.TextBlock(c.Prompt)}
	for _, attachment := range c.Agent.Attachments {
		path := string(attachment.AgentPath())
		if !filepath.IsAbs(path) {
			path = filepath.Join(c.Dir, path)
		}
		link := url.URL{Scheme: "file", Path: path}
		prompt = append(prompt, sdk.ResourceLinkBlock(filepath.Base(path), link.String()))
	}
	return prompt
}

// takeTurn gives one prompt, and waits for the end of the turn. Its only error is errGone.
func (c *Client) takeTurn(s *session, prompt []sdk.ContentBlock) (task.Report, error) {
	if c.ending() {
		return task.Report{Status: task.TurnCanceled}, nil
	}
	// A stop cancels the turn, but only once the prompt is written: an agent ignores a cancel that overtakes it.
	disarm := func() bool { return true }
	c.link.afterNextCall(func() { disarm = context.AfterFunc(c.ctx, s.cancelTurn) })
	response, err := call[sdk.PromptResponse](c.link, sdk.AgentMethodSessionPrompt, sdk.PromptRequest{SessionId: s.id, Prompt: prompt})
	disarm()
	if errors.Is(err, errGone) {
		return task.Report{}, err
	}
	c.approvals.withdrawAll()
	report := judgeStop(response.StopReason)
	if err != nil {
		report = c.judgeError(s, err)
	}
	if response.Usage != nil {
		report.Usage, _ = json.Marshal(response.Usage) // it has just been decoded
	}
	c.reporter.endTurn(spendOf(response.Usage), report.Error.Message)
	return report, nil
}

func judgeStop(reason sdk.StopReason) task.Report {
	switch reason {
	case sdk.StopReasonEndTurn:
		return task.Report{Status: task.TurnSucceeded}
	case sdk.StopReasonCancelled:
		return task.Report{Status: task.TurnCanceled}
	case sdk.StopReasonMaxTokens:
		return failure("the agent stopped at its limit on tokens; go on with tasks resume")
	case sdk.StopReasonMaxTurnRequests:
		return failure("the agent stopped at its limit on requests in a turn; go on with tasks resume")
	case sdk.StopReasonRefusal:
		return failure("the agent refused to go on")
	}
	return failure("the agent ended its turn with the unknown stopReason \"" + string(reason) + "\"")
}

func (c *Client) judgeError(s *session, err error) task.Report {
	text := s.explain(err)
	if agent.Overflows(c.Agent.Profile, text) {
		return task.Report{Status: task.TurnFailed, Error: task.Failure{Code: task.CodeContextLimit}}
	}
	return failure(agent.Advise(c.Agent.Profile, text))
}

// spendOf counts the tokens of one turn. Agents differ on whether cached and thought tokens are
// part of the input and the output, and only the total tells.
func spendOf(usage *sdk.Usage) task.Spend {
	if usage == nil {
		return task.Spend{}
	}
	spend := task.Spend{InputTokens: usage.InputTokens, OutputTokens: usage.OutputTokens}
	uncounted := func() int64 { return usage.TotalTokens - spend.InputTokens - spend.OutputTokens }
	if cached := valueOf(usage.CachedReadTokens) + valueOf(usage.CachedWriteTokens); cached <= uncounted() {
		spend.InputTokens += cached
	}
	if thought := valueOf(usage.ThoughtTokens); thought <= uncounted() {
		spend.OutputTokens += thought
	}
	return spend
}

// valueOf reads an optional field.
func valueOf[T any](field *T) (value T) {
	if field != nil {
		return *field
	}
	return value
}
