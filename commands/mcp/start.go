package mcp

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"tasks/exec"
	"tasks/exec/request"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

type runArguments struct {
	Command     []string          `json:"command,omitempty" jsonschema:"The program and its arguments, run with no shell. For a shell line use [\"sh\",\"-c\",LINE]. With agent claude, codex or gemini it is optional, and holds further arguments for the agent."`
	ID          *string           `json:"id,omitempty" jsonschema:"An id of your choice (letters, digits, . _ -). The same id again returns the first task and starts nothing, so the call is safe to retry."`
	Name        string            `json:"name,omitempty" jsonschema:"A name that at most one active task has. It can stand for the task_id."`
	Description string            `json:"description,omitempty" jsonschema:"What the task is for."`
	Meta        map[string]string `json:"meta,omitempty" jsonschema:"Labels, for task_status to filter on."`
	Cwd         string            `json:"cwd,omitempty" jsonschema:"The directory to run in; by default the server's."`
	Env         map[string]string `json:"env,omitempty" jsonschema:"Variables to add to the server's environment."`
	Timeout     *duration         `json:"timeout,omitempty" jsonschema:"Stop the task this long after it starts, such as 90s or 1h30m. A command has no deadline by default, and an agent 30m."`
	IdleTimeout *duration         `json:"idle_timeout,omitempty" jsonschema:"Stop the task after this long with no output."`
	Interactive bool              `json:"interactive,omitempty" jsonschema:"Write what task_message sends to the command's stdin."`
	Queue       string            `json:"queue,omitempty" jsonschema:"The queue to wait in. A new one runs one task at a time."`
	After       []string          `json:"after,omitempty" jsonschema:"Start only once these tasks have completed."`
	Leases      []string          `json:"leases,omitempty" jsonschema:"Names that no other task may hold while this one runs."`
	Agent       string            `json:"agent,omitempty" jsonschema:"Run an agent: claude, codex, gemini, one from the configuration, or envelope for a command that prints events."`
	Prompt      *string           `json:"prompt,omitempty" jsonschema:"The agent's prompt."`
	Model       string            `json:"model,omitempty" jsonschema:"The agent's model."`
	Attach      []string          `json:"attach,omitempty" jsonschema:"Files to go with the prompt."`
	Worktree    bool              `json:"worktree,omitempty" jsonschema:"Run in a git worktree of its own, and record a patch. Nothing is merged."`
}

func (s Server) runTool() tool {
	return newTool("task_run",
		"Start a command, or an agent with a prompt, in the background. Returns the task at once, with its task_id.",
		sdk.ToolAnnotations{Title: "Run a task"},
		func(c *call, in runArguments) (*exec.Admission, error) {
			req, err := in.request()
			if err != nil {
				return nil, err
			}
			return s.submit(c, req, in.ID)
		})
}

func (in *runArguments) request() (*request.Request, error) {
	if len(in.Command) == 0 && in.Agent == "" {
		return nil, fault.Invalidf("command is required, unless an agent is given").Hintf(`it is an array, such as ["make","test"]`)
	}
	r := request.New()
	r.Command, r.Cwd, r.Interactive = textutil.Strings[textutil.Bytes](in.Command), textutil.Bytes(in.Cwd), in.Interactive
	r.Name, r.Description, r.Meta = in.Name, in.Description, in.Meta
	r.Timeout, r.IdleTimeout = in.Timeout.or(r.Timeout), in.IdleTimeout.or(r.IdleTimeout)
	r.Queue, r.Leases = cmp.Or(in.Queue, r.Queue), in.Leases
	r.AgentName, r.Model, r.Attachments, r.InWorktree = in.Agent, in.Model, in.Attach, in.Worktree
	if in.Prompt != nil {
		r.Prompt = []byte(*in.Prompt)
	}
	for _, ref := range in.After {
		r.After = append(r.After, task.Dependency{ID: ref})
	}
	for _, name := range slices.Sorted(maps.Keys(in.Env)) {
		if strings.Contains(name, "=") {
			return nil, fault.Invalidf("a key of env holds =").Hintf(`write {"NAME":"VALUE"}`)
		}
		r.Env = append(r.Env, textutil.Bytes(name+"="+in.Env[name]))
	}
	return &r, nil
}

type resumeArguments struct {
	TaskID  string    `json:"task_id" jsonschema:"The finished task to continue."`
	Text    string    `json:"text,omitempty" jsonschema:"An agent's next prompt, or a command's first message."`
	ID      *string   `json:"id,omitempty" jsonschema:"An id of your choice for the new task. The same id again returns that task and starts nothing, so the call is safe to retry."`
	Timeout *duration `json:"timeout,omitempty" jsonschema:"The new task's deadline, such as 10m, instead of the earlier one's."`
}

func (s Server) resumeTool() tool {
	return newTool("task_resume",
		"Continue a finished task as a new one, with a fresh deadline, the same conversation and the same scratch directory. Returns the new task.",
		sdk.ToolAnnotations{Title: "Resume a task"},
		func(c *call, in resumeArguments) (*exec.Admission, error) {
			req, err := c.m.Resume(in.TaskID, in.Text)
			if err != nil {
				return nil, err
			}
			req.Timeout = in.Timeout.or(req.Timeout)
			return s.submit(c, req, in.ID)
		})
}

func (s Server) submit(c *call, req *request.Request, id *string) (*exec.Admission, error) {
	if req.BindPID = s.BindPID; id != nil {
		// A blank id would pass for none, and a retry would then start a second task.
		if err := task.CheckID(*id); err != nil {
			return nil, err
		}
		req.ID = *id
	}
	submission, err := c.m.Submit([]*request.Request{req}, exec.Intent{})
	if err != nil {
		return nil, err
	}
	c.m.Refresh(submission)
	return &submission.Admissions[0], nil
}
