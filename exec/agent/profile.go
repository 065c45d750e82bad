// Package agent knows how agents are started and what they print.
//
// Invariants:
//   - What differs between agents is data: profiles.json, and config.json's agents.
//   - A prompt travels on stdin, and is never an argument.
//   - No line of a stream, however long or malformed, is an error or grows memory
//     past task.MaxEventBytes.
package agent

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

//go:embed profiles.json
var builtIn []byte

// ContinuePrompt is the prompt of a conversation that goes on with nothing new to say.
const ContinuePrompt = "Continue from where you stopped."

func profiles(config task.Config) map[string]task.Profile {
	var all map[string]task.Profile
	if err := json.Unmarshal(builtIn, &all); err != nil {
		panic(err)
	}
	maps.Copy(all, config.Agents)
	return all
}

// Names lists what --agent accepts, with the ACP agents last.
func Names(config task.Config) []string {
	var streaming, speakingACP []string
	all := profiles(config)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if all[name].Protocol == task.ProtocolACP {
			speakingACP = append(speakingACP, name)
		} else {
			streaming = append(streaming, name)
		}
	}
	return slices.Concat(streaming, []string{task.EnvelopeAgent}, speakingACP)
}

// Lookup finds a profile by name.
func Lookup(name string, config task.Config) (*task.Profile, error) {
	profile, ok := profiles(config)[name]
	if !ok {
		return nil, fault.Invalidf("unknown agent %s", textutil.Quote(name)).Hintf("the agents are %s", strings.Join(Names(config), ", "))
	}
	return &profile, nil
}

// Command fills in one of a profile's command templates. The word {options} stands for
// the model, --allow, the attachments and the caller's own arguments; without it they go last.
func Command(a *task.Agent, template []string, conversation string) []textutil.Bytes {
	var options []string
	if a.Model != "" {
		options = fill(a.Profile.Model, "{model}", a.Model)
	}
	options = append(options, a.Profile.Allow[a.Allow]...)
	for _, dir := range a.Directories {
		options = append(options, fill(a.Profile.Directory, "{directory}", string(dir))...)
	}
	for _, attachment := range a.Attachments {
		options = append(options, fill(a.Profile.Attach, "{file}", string(attachment.AgentPath()))...)
	}
	options = append(options, textutil.Strings[string](a.Args)...)
	command := fill(template, "{conversation}", conversation)
	if at := slices.Index(template, "{options}"); at >= 0 {
		return textutil.Strings[textutil.Bytes](slices.Replace(command, at, at+1, options...))
	}
	return textutil.Strings[textutil.Bytes](append(command, options...))
}

func fill(template []string, placeholder, value string) []string {
	words := slices.Clone(template)
	for i, word := range words {
		words[i] = strings.ReplaceAll(word, placeholder, value)
	}
	return words
}

// FullPrompt names the attachments after the prompt, for an agent with no flag for them.
func FullPrompt(a *task.Agent, prompt []byte) []byte {
	if len(a.Attachments) == 0 || a.SpeaksACP() || a.HasProfile() && len(a.Profile.Attach) > 0 {
		return prompt
	}
	full := slices.Concat(prompt, []byte("\n\nAttached files:\n"))
	for _, attachment := range a.Attachments {
		full = append(full, "- "+attachment.AgentPath()+"\n"...)
	}
	return full
}

// Line is a message as the command reads it on stdin. a may be nil.
func Line(a *task.Agent, text string) []byte {
	if !a.HasProfile() {
		return []byte(text + "\n")
	}
	quoted, _ := textutil.JSON(text) // strings always encode
	return append(bytes.ReplaceAll([]byte(a.Profile.Message), []byte("{text}"), quoted), '\n')
}
