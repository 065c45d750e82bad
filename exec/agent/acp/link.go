package acp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"sync"

	sdk "github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"
)

// message is one line of JSON-RPC.
type message struct {
	ID     json.RawMessage   `json:"id,omitempty"`
	Method string            `json:"method,omitempty"`
	Params json.RawMessage   `json:"params,omitempty"`
	Result json.RawMessage   `json:"result,omitempty"`
	Error  *sdk.RequestError `json:"error,omitempty"`
}

// reply works out the response to one of the agent's requests, for as long as that takes.
// Its context ends if the agent withdraws the request.
type reply func(context.Context) (any, *sdk.RequestError)

const (
	// maxOpenRequests bounds the agent's requests that have yet to be answered.
	maxOpenRequests = 64
	maxRequestID    = 256 // bytes
)

// errGone means that the agent stopped reading or writing. Its exit says why.
var errGone = errors.New("the agent has gone")

// link is the SDK's connection, fed by hand one message at a time.
//
// Left to read the agent's output itself, the SDK would hang up on a burst of more than 1,024
// notifications, keep a goroutine for each of any number of requests, and could lose a response
// that the agent's exit follows at once.
type link struct {
	conn      *sdk.Connection
	stdin     io.WriteCloser // the agent's
	toSDK     *io.PipeWriter
	replies   chan reply
	afterCall func() // see afterNextCall; it belongs to the goroutine that makes the calls

	mu      sync.Mutex
	awaited string // the id of the call that has no response yet
	open    int    // the agent's requests whose responses have not been written
	ended   bool   // nothing more will be received
}

func newLink(stdin io.WriteCloser) *link {
	fromAgent, toSDK := io.Pipe()
	l := &link{stdin: stdin, toSDK: toSDK, replies: make(chan reply)}
	l.conn = sdk.NewConnection(l.handle, l, fromAgent)
	l.conn.SetLogger(slog.New(slog.DiscardHandler))
	go func() {
		<-l.conn.Done()
		fromAgent.CloseWithError(errGone) // or passing it a message would block for ever
	}()
	return l
}

// call makes a request of the agent. Calls are made one at a time.
func call[Response, Request any](l *link, method string, request Request) (response Response, err error) {
	result, err := sdk.SendRequest[json.RawMessage](l.conn, context.Background(), method, request)
	switch {
	case err != nil && l.lostCall():
		return response, errGone
	case err != nil || len(result) == 0 || string(result) == "null":
		return response, err
	}
	if err := json.Unmarshal(result, &response); err != nil {
		return response, fmt.Errorf("its response does not follow the protocol: %w", err)
	}
	return response, nil
}

func (l *link) lostCall() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.awaited != ""
}

// afterNextCall runs f once the next call has been written to the agent.
func (l *link) afterNextCall(f func()) { l.afterCall = f }

// Write takes one whole message from the SDK to the agent.
func (l *link) Write(line []byte) (int, error) {
	id := gjson.GetBytes(line, "id").Raw
	hasMethod := gjson.GetBytes(line, "method").Exists()
	isCall := hasMethod && id != ""
	l.mu.Lock()
	if isCall {
		l.awaited = id
	}
	ended := l.ended
	l.mu.Unlock()
	if ended {
		return 0, errGone
	}
	n, err := l.stdin.Write(line)
	if isCall && l.afterCall != nil {
		l.afterCall()
		l.afterCall = nil
	}
	if !hasMethod {
		l.mu.Lock()
		l.open--
		l.mu.Unlock()
	}
	return n, err
}

// pass returns once the SDK has read the message, and reports false if it has hung up.
func (l *link) pass(m message) bool { return json.NewEncoder(l.toSDK).Encode(m) == nil }

// receiveResponse ends the call that the message answers, if there is one.
func (l *link) receiveResponse(m message) {
	l.mu.Lock()
	expected := l.awaited == string(m.ID)
	if expected {
		l.awaited = ""
	}
	l.mu.Unlock()
	if expected {
		l.pass(m) // if the SDK has hung up, it has failed the call
	}
}

// receiveRequest has the SDK answer a request with what decide returns.
func (l *link) receiveRequest(m message, decide func(message) reply) error {
	l.mu.Lock()
	l.open++
	open := l.open
	l.mu.Unlock()
	switch {
	case open > maxOpenRequests:
		return fmt.Errorf("the agent has more than %d requests open at once", maxOpenRequests)
	case len(m.ID) > maxRequestID:
		return fmt.Errorf("the agent made a request whose id is longer than %d bytes", maxRequestID)
	}
	answer := decide(m)
	// Without its parameters, which may be large, and would be held until it is answered.
	if l.pass(message{ID: m.ID, Method: m.Method}) {
		select {
		case l.replies <- answer:
		case <-l.conn.Done():
		}
	}
	return nil
}

// handle is called by the SDK, in a goroutine of its own, for the request that it was last passed.
func (l *link) handle(ctx context.Context, _ string, _ json.RawMessage) (any, *sdk.RequestError) {
	select {
	case answer := <-l.replies:
		return answer(ctx)
	case <-l.conn.Done():
		return nil, sdk.NewRequestCancelled(nil)
	}
}

// end fails the call that is unanswered, and all later ones. One that has its response succeeds.
func (l *link) end() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.ended = true
	_ = l.stdin.Close() // which ends a blocked write; closing a pipe loses nothing, and may be repeated
	if l.awaited != "" {
		_ = l.toSDK.Close() // it cannot fail
	}
}

// close is end, once no call is being made. The end of its stdin tells the agent to exit.
func (l *link) close() {
	l.end()
	_ = l.toSDK.Close() // it cannot fail
}
