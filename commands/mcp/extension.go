package mcp

import (
	"context"
	"encoding/json"
	"maps"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"tasks/taskfs/textutil"
)

const tasksExtension = "io.modelcontextprotocol/tasks"

// The values of resultType.
const (
	resultComplete = "complete"
	resultTask     = "task"
)

// mostJobs bounds the jobs that are kept. Past it a call is answered in the ordinary way.
const mostJobs = 256

// extension is the protocol's Tasks extension: it answers a tool that waits with a job, which
// the client then polls. Jobs live in memory, and end with the server.
type extension struct {
	mutex sync.Mutex
	jobs  map[string]*job
}

type jobParams struct {
	sdk.ParamsBase
	ID string `json:"taskId"`
}

// jobReply has no state when it only acknowledges.
type jobReply struct {
	sdk.ResultBase
	ResultType string `json:"resultType"`
	*jobState
}

// jobKey is the key under which a call's context holds its job.
type jobKey struct{}

// jobOf is nil for an ordinary call.
func jobOf(ctx context.Context) *job {
	j, _ := ctx.Value(jobKey{}).(*job)
	return j
}

func addTasksExtension(server *sdk.Server) error {
	e := &extension{jobs: map[string]*job{}}
	server.AddReceivingMiddleware(e.intercept)
	methods := map[string]func(*job) *jobState{
		"tasks/get":    (*job).fetch,
		"tasks/update": func(*job) *jobState { return nil }, // no job asks for input, and what was not asked for is ignored
		"tasks/cancel": func(j *job) *jobState {
			j.cancel()
			return nil
		},
	}
	for name, act := range methods {
		err := sdk.AddReceivingCustomMethod(server, name, func(_ context.Context, _ *sdk.ServerSession, params *jobParams) (*jobReply, error) {
			j, err := e.find(params)
			if err != nil {
				return nil, err
			}
			return &jobReply{ResultType: resultComplete, jobState: act(j)}, nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// offersTasks reports whether a request's own metadata declares the extension, as each must.
func offersTasks(meta sdk.Meta) bool {
	// What is missing or malformed leaves a nil map, which offers nothing.
	capabilities, _ := meta[sdk.MetaKeyClientCapabilities].(map[string]any)
	extensions, _ := capabilities["extensions"].(map[string]any)
	return extensions[tasksExtension] != nil
}

func (e *extension) intercept(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		call, ok := request.(*sdk.CallToolRequest)
		if !ok || call.Params.Name != waitToolName || !offersTasks(call.Params.Meta) {
			return next(ctx, method, request)
		}
		jobCtx, stop := context.WithCancel(context.WithoutCancel(ctx))
		j := newJob(stop)
		if !e.add(j) {
			stop()
			return next(ctx, method, request)
		}
		ended := make(chan struct{})
		go func() {
			defer close(ended)
			result, err := next(context.WithValue(jobCtx, jobKey{}, j), method, request)
			if err != nil {
				result = failure(err)
			}
			j.complete(result.(*sdk.CallToolResult))
		}()
		// The client may act on the answer at once, so the call must have chosen its tasks by then.
		select {
		case <-j.detached:
		case <-ended:
		}
		if ctx.Err() != nil { // nobody will learn its id
			j.cancel()
		}
		state := j.snapshot()
		state.Result = nil // only tasks/get carries it
		return &jobReply{ResultType: resultTask, jobState: &state}, nil
	}
}

// add reports false if there is no room.
func (e *extension) add(j *job) bool {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	maps.DeleteFunc(e.jobs, func(_ string, old *job) bool { return old.expired() })
	if len(e.jobs) == mostJobs {
		return false
	}
	e.jobs[j.id] = j
	return true
}

func (e *extension) find(params *jobParams) (*job, error) {
	if params == nil || !offersTasks(params.Meta) {
		return nil, &jsonrpc.Error{
			Code: sdk.CodeMissingRequiredClientCapabilities, Message: "the request must declare the extension " + tasksExtension,
			Data: json.RawMessage(`{"requiredCapabilities":{"extensions":{"` + tasksExtension + `":{}}}}`),
		}
	}
	e.mutex.Lock()
	defer e.mutex.Unlock()
	j := e.jobs[params.ID]
	if j == nil {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "unknown or expired taskId " + textutil.Quote(params.ID) + ": call task_wait again"}
	}
	return j, nil
}
