package request

import (
	"crypto/sha256"
	"strings"

	"tasks/exec/agent"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
	"tasks/taskfs/units"
)

func prepareAgent(r *Request, config task.Config, env []string) error {
	if r.AgentName == "" {
		if r.Agent == nil && (r.Prompt != nil || r.Model != "" || len(r.Attachments) > 0) {
			return fault.Invalidf("--prompt, --model and --attach need an --agent")
		}
		if r.Allow != "" {
			return fault.Invalidf("--allow needs an --agent")
		}
		return nil
	}
	a := &task.Agent{Name: r.AgentName, Model: r.Model, Allow: r.Allow}
	r.Agent = a
	if r.HasProfileAgent() {
		profile, err := agent.Lookup(a.Name, config)
		if err != nil {
			return err
		}
		a.Profile = profile
	}
	if err := checkAgent(r); err != nil {
		return err
	}
	for _, path := range r.Attachments {
		attachment, err := pinAttachment(path)
		if err != nil {
			return err
		}
		attachment.InWorktree = pathInWorktree(r.Worktree, attachment, env)
		a.Attachments = append(a.Attachments, attachment)
	}
	if a.HasProfile() {
		a.Directories = outsideDirectories(r)
		a.Args = r.Command
		r.Command = agent.Command(a, a.Profile.Start, "")
	}
	if r.Prompt != nil {
		PinPrompt(a, r.Prompt)
		r.Prompt = agent.FullPrompt(a, r.Prompt)
	}
	return nil
}

func checkAgent(r *Request) error {
	a := r.Agent
	switch {
	case a.HasProfile() && strings.TrimSpace(string(r.Prompt)) == "":
		return fault.Invalidf("the agent %s needs a prompt", a.Name).Hintf("add --prompt TEXT or --prompt-file FILE")
	case a.HasProfile() && len(a.Profile.Start) == 0 && len(r.Command) == 0:
		return fault.Invalidf("the agent %s needs a command", a.Name).Hintf("give it after --, as in: -- gemini --acp")
	case len(r.Prompt) > task.MaxPromptBytes:
		return ErrPromptTooLong()
	case r.Prompt != nil && r.Input != nil:
		return fault.Invalidf("the prompt travels on stdin, so --stdin cannot be used with it").Hintf("use --attach FILE")
	case r.Prompt == nil && len(r.Attachments) > 0:
		return fault.Invalidf("--attach needs a prompt")
	case len(r.Attachments) > task.MaxListLength:
		return fault.Invalidf("a task takes at most %d attachments", task.MaxListLength)
	case r.Interactive && a.IgnoresMessages():
		return fault.Invalidf("the agent %s cannot read messages while it runs", a.Name).Hintf("continue it afterwards with tasks resume")
	case a.Allow != "" && !a.Grants(a.Allow):
		return fault.Invalidf("the agent %s takes no --allow %s", a.Name, a.Allow).Hintf("pass its own flags after --")
	case a.Model == "":
		return nil
	case !a.HasProfile() || len(a.Profile.Model) == 0 && !a.SpeaksACP():
		return fault.Invalidf("the agent %s takes no --model", a.Name)
	case a.Model[0] == '-':
		return fault.Invalidf("%s is not a model", textutil.Quote(a.Model))
	}
	return task.CheckName("model", r.Model)
}

const promptPreviewLength = 240

// PinPrompt records the digest and the start of an agent's prompt.
func PinPrompt(a *task.Agent, prompt []byte) {
	sum := sha256.New()
	sum.Write(prompt)
	a.PromptDigest = digestOf(sum)
	a.PromptPreview = textutil.Clip(string(prompt[:min(len(prompt), 8*promptPreviewLength)]), promptPreviewLength)
}

// ErrPromptTooLong refuses a prompt past the limit.
func ErrPromptTooLong() error {
	return fault.Invalidf("the prompt is longer than %s", units.Size(task.MaxPromptBytes))
}
