package mcp

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// job is a call that goes on after its request has been answered. The Tasks extension calls
// it a task, a word that is taken here.
type job struct {
	id       string
	stop     context.CancelFunc
	detached chan struct{} // closed once the call has been checked, and has only to wait
	fetched  func()        // set before the job has a result, and called only after

	mutex sync.Mutex
	state jobState
}

type jobStatus string

const (
	jobWorking   jobStatus = "working"
	jobCompleted jobStatus = "completed" // with the tool's result, even if that is an error
	jobCancelled jobStatus = "cancelled"
)

// jobState is the extension's Task object.
type jobState struct {
	ID           string     `json:"taskId"`
	Status       jobStatus  `json:"status"`
	Message      string     `json:"statusMessage,omitempty"`
	Created      time.Time  `json:"createdAt"`
	Updated      time.Time  `json:"lastUpdatedAt"`
	TTL          *int64     `json:"ttlMs"` // from its creation; null for no limit
	PollInterval int64      `json:"pollIntervalMs"`
	Result       *jobResult `json:"result,omitempty"`
}

// jobResult is a tool's result with the resultType that the SDK sets only on a direct answer.
type jobResult struct {
	ResultType        string          `json:"resultType"`
	Content           []sdk.Content   `json:"content"`
	StructuredContent json.RawMessage `json:"structuredContent,omitempty"`
	IsError           bool            `json:"isError,omitempty"`
}

const (
	pollInterval = 500 * time.Millisecond
	keepEnded    = 10 * time.Minute
)

func newJob(stop context.CancelFunc) *job {
	id := rand.Text()
	now := time.Now().UTC()
	return &job{
		id: id, stop: stop, detached: make(chan struct{}), fetched: func() {},
		state: jobState{ID: id, Status: jobWorking, Created: now, Updated: now, PollInterval: pollInterval.Milliseconds()},
	}
}

func (j *job) snapshot() jobState {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	return j.state
}

// whenFetched keeps an action for when the client gets the result, which it may never ask for.
func (j *job) whenFetched(action func()) {
	j.fetched = sync.OnceFunc(action)
}

// fetch is snapshot for the client.
func (j *job) fetch() *jobState {
	state := j.snapshot()
	if state.Result != nil {
		j.fetched() // with no mutex held, since it may wait for the root's lock
	}
	return &state
}

// change does nothing to a job that has ended.
func (j *job) change(apply func(*jobState)) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	if j.state.Status == jobWorking {
		j.state.Updated = time.Now().UTC()
		apply(&j.state)
	}
}

func (j *job) setMessage(message string) {
	if message != j.snapshot().Message {
		j.change(func(s *jobState) { s.Message = message })
	}
}

func (j *job) complete(result *sdk.CallToolResult) {
	document, _ := result.StructuredContent.(json.RawMessage) // an error has none
	j.end(jobCompleted, &jobResult{resultComplete, result.Content, document, result.IsError})
}

func (j *job) cancel() { j.end(jobCancelled, nil) }

func (j *job) end(status jobStatus, result *jobResult) {
	j.change(func(s *jobState) {
		s.Status = status
		s.Message = ""
		s.Result = result
		s.TTL = new((s.Updated.Sub(s.Created) + keepEnded).Milliseconds())
	})
	j.stop()
}

func (j *job) expired() bool {
	state := j.snapshot()
	return state.Status != jobWorking && time.Since(state.Updated) > keepEnded
}
