package setup

import (
	"regexp"
	"slices"
	"strings"

	"tasks/commands/setup/settings"
	"tasks/taskfs/textutil"
)

// hookGroup is an item of the list that an event has in the settings of all the agents.
type hookGroup struct {
	Hooks []hookHandler `json:"hooks"`
}

type hookHandler struct {
	Type    string `json:"type"`
	Command string `json:"command"`
}

// installedHook is where an event's hook stands.
type installedHook struct {
	event          string
	group, handler int
	command        string // as setup would write it
}

func (h installedHook) groupPath() settings.Path {
	return settings.Path{"hooks", h.event}.Index(h.group)
}

// mergeHooks gives each event a hook that runs the program, which is a binary and its flags.
func (a *Agent) mergeHooks(d *settings.Document, program []string) (hooks []installedHook, err error) {
	for _, event := range a.events.all() {
		hook, err := mergeHook(d, event, textutil.ShellLine(program), " updates --hook "+a.Name)
		if err != nil {
			return nil, err
		}
		hooks = append(hooks, hook)
	}
	return hooks, nil
}

// mergeHook adds a new hook last, because codex knows the others by their positions.
func mergeHook(d *settings.Document, event, program, verb string) (installedHook, error) {
	list := settings.Path{"hooks", event}
	groups, err := settings.Get[[]hookGroup](d, list)
	if err != nil {
		return installedHook{}, err
	}
	for g, group := range groups {
		h := slices.IndexFunc(group.Hooks, func(h hookHandler) bool { return strings.Contains(h.Command, verb) })
		if h < 0 {
			continue
		}
		hook := installedHook{event, g, h, program + verb}
		oldProgram, additions, _ := strings.Cut(group.Hooks[h].Command, verb)
		if !isPlainProgram(oldProgram) {
			return hook, nil
		}
		return hook, settings.Set(d, hook.groupPath().At("hooks").Index(h).At("command"), hook.command+additions)
	}
	hook := installedHook{event, len(groups), 0, program + verb}
	return hook, settings.Append(d, list, hookGroup{[]hookHandler{{"command", hook.command}}})
}

// isPlainProgram reports whether the start of a shell line is as setup writes it. Anything
// else is the user's own work.
func isPlainProgram(line string) bool {
	const word = `([\w./:=@%+,-]|'[^']*'|\\')+`
	return regexp.MustCompile(`^` + word + `( --(dir|owner) ` + word + `)*$`).MatchString(line)
}
