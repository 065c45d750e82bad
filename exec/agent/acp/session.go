package acp

import (
	"context"
	"errors"
	"fmt"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
	"tasks/taskfs/units"
)

// greetingTimeout is how long a program has to show that it speaks the protocol. It leaves time
// for a launcher such as npx to download one.
const greetingTimeout = 2 * time.Minute

// methodSetModel is how a model was chosen before there were config options. The SDK has dropped it.
const methodSetModel = "session/set_model"

// session is the agent's side of the conversation.
type session struct {
	Options
	link    *link
	step    string // the method last called in opening it
	agent   sdk.InitializeResponse
	id      sdk.SessionId
	choices []sdk.SessionConfigOption
}

// open makes the session ready for a prompt.
func (s *session) open() error {
	if err := s.initialize(); err != nil {
		return err
	}
	start := s.create
	if s.Conversation != "" {
		start = s.load
	}
	if err := start(); err != nil {
		return err
	}
	if s.Agent.Model == "" || len(s.Agent.Profile.Model) > 0 { // a profile may pass it as an argument
		return nil
	}
	return s.chooseModel()
}

// request is call, as a step in opening the session.
func request[Response, Request any](s *session, method string, params Request) (Response, error) {
	s.step = method
	return call[Response](s.link, method, params)
}

// failed words the error of a step.
func (s *session) failed(what string, err error) error {
	if errors.Is(err, errGone) {
		return err
	}
	return fmt.Errorf("the agent could not %s: %s", what, s.explain(err))
}

func (s *session) initialize() (err error) {
	timer := time.AfterFunc(greetingTimeout, s.link.end)
	s.agent, err = request[sdk.InitializeResponse](s, sdk.AgentMethodInitialize, sdk.InitializeRequest{ProtocolVersion: sdk.ProtocolVersionNumber})
	inTime := timer.Stop()
	switch {
	case !inTime:
		return fmt.Errorf("the agent did not answer within %s; %s", units.Duration(greetingTimeout), checkCommand)
	case hasCode(err, codeMethodNotFound):
		return fmt.Errorf("the agent does not know the method initialize; %s", checkCommand)
	case err != nil:
		return s.failed("start", err)
	case s.agent.ProtocolVersion != sdk.ProtocolVersionNumber:
		return fmt.Errorf("the agent speaks version %d of ACP, and tasks speaks version %d", s.agent.ProtocolVersion, sdk.ProtocolVersionNumber)
	}
	return nil
}

// checkCommand is the advice for a program that does not seem to speak the protocol.
const checkCommand = "check that the command starts it in ACP mode, as gemini --acp does"

func (s *session) create() error {
	params := sdk.NewSessionRequest{Cwd: s.Dir, McpServers: []sdk.McpServer{}}
	response, err := request[sdk.NewSessionResponse](s, sdk.AgentMethodSessionNew, params)
	if err != nil {
		return s.failed("open a session", err)
	}
	if response.SessionId == "" || len(response.SessionId) > task.MaxTextBytes {
		return errors.New("the agent gave its session no usable id")
	}
	s.id = response.SessionId
	s.choices = response.ConfigOptions
	return nil
}

// load continues a conversation. The two methods for that take and give the same fields.
func (s *session) load() error {
	const startOver = "start a new task with tasks run"
	method := sdk.AgentMethodSessionLoad
	if can := s.agent.AgentCapabilities; !can.LoadSession {
		if can.SessionCapabilities.Resume == nil {
			return errors.New("the agent cannot continue a conversation; " + startOver)
		}
		method = sdk.AgentMethodSessionResume
	}
	s.id = sdk.SessionId(s.Conversation)
	params := sdk.LoadSessionRequest{SessionId: s.id, Cwd: s.Dir, McpServers: []sdk.McpServer{}}
	response, err := request[sdk.LoadSessionResponse](s, method, params)
	if err != nil {
		return fmt.Errorf("%w; if it is lost, %s", s.failed("continue the conversation", err), startOver)
	}
	s.choices = response.ConfigOptions
	return nil
}

func (s *session) chooseModel() error {
	err := s.setModel(s.Agent.Model)
	switch {
	case hasCode(err, codeMethodNotFound):
		return errors.New("the agent offers no choice of model through ACP; drop --model, and give its own flag after --")
	case err != nil:
		return s.failed("use the --model "+textutil.Quote(s.Agent.Model), err)
	}
	return nil
}

func (s *session) setModel(model string) error {
	for _, choice := range s.choices {
		if choice.Select != nil && valueOf(choice.Select.Category) == sdk.SessionConfigOptionCategoryModel {
			value := sdk.SetSessionConfigOptionValueId{SessionId: s.id, ConfigId: choice.Select.Id, Value: sdk.SessionConfigValueId(model)}
			_, err := request[struct{}](s, sdk.AgentMethodSessionSetConfigOption, sdk.SetSessionConfigOptionRequest{ValueId: &value})
			return err
		}
	}
	type setModelRequest struct {
		SessionID sdk.SessionId `json:"sessionId"`
		ModelID   string        `json:"modelId"`
	}
	_, err := request[struct{}](s, methodSetModel, setModelRequest{s.id, model})
	return err
}

func (s *session) cancelTurn() {
	// If this cannot be sent, the signals that follow do the work.
	_ = s.link.conn.SendNotification(context.Background(), sdk.AgentMethodSessionCancel, sdk.CancelNotification{SessionId: s.id})
}
