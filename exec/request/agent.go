package request

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tasks/exec/agent"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
	"tasks/taskfs/units"
)

func prepareAgent(r *Request, config task.Config) error {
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

// outsideDirectories lists where the attachments lie that the agent would not be let read.
// An agent follows a link before it checks a path.
func outsideDirectories(r *Request) (dirs []textutil.Bytes) {
	if len(r.Agent.Profile.Directory) == 0 {
		return nil
	}
	own := resolveLinks(string(r.Cwd))
	for _, attachment := range r.Agent.Attachments {
		path := string(attachment.Path)
		for _, dir := range []string{resolveLinks(filepath.Dir(path)), filepath.Dir(resolveLinks(path))} {
			inside := !r.InWorktree && strings.HasPrefix(dir+"/", own+"/")
			if !inside && !slices.Contains(dirs, textutil.Bytes(dir)) {
				dirs = append(dirs, textutil.Bytes(dir))
			}
		}
	}
	return dirs
}

// resolveLinks leaves a path that has gone as it is.
func resolveLinks(path string) string {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return path
	}
	return resolved
}

func checkAgent(r *Request) error {
	a := r.Agent
	switch {
	case a.HasProfile() && strings.TrimSpace(string(r.Prompt)) == "":
		return fault.Invalidf("the agent %s needs a prompt", a.Name).Hintf("add --prompt TEXT or --prompt-file FILE")
	case a.HasProfile() && len(a.Profile.Start) == 0 && len(r.Command) == 0:
		return fault.Invalidf("the agent %s needs a command", a.Name).Hintf("give it after --, as in: -- gemini --acp")
	case len(r.Prompt) > task.MaxPromptBytes:
		return fault.Invalidf("the prompt is longer than %s", units.Size(task.MaxPromptBytes))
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
	sum := sha256.Sum256(prompt)
	a.PromptDigest = "sha256:" + hex.EncodeToString(sum[:])
	a.PromptPreview = textutil.Clip(string(prompt[:min(len(prompt), 8*promptPreviewLength)]), promptPreviewLength)
}

func pinAttachment(given string) (task.Attachment, error) {
	fail := func(err error) (task.Attachment, error) {
		return task.Attachment{}, fault.Invalidf("cannot attach %s: %w", textutil.Quote(given), fault.Reason(err))
	}
	path, err := filepath.Abs(given)
	if err != nil {
		return fail(err)
	}
	digest, err := digestFile(path)
	if err != nil {
		return fail(err)
	}
	return task.Attachment{Path: textutil.Bytes(path), Digest: digest}, nil
}

func digestFile(path string) (string, error) {
	info, err := os.Stat(path) // first, because opening a FIFO would block
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() {
		return "", errors.New("it is not a regular file")
	}
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, f); err != nil {
		return "", err
	}
	return "sha256:" + hex.EncodeToString(hash.Sum(nil)), nil
}
