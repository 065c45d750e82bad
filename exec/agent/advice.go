package agent

import (
	"cmp"
	"strings"

	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// adviser finds, among what an agent prints as plain text, why it could not work, and what to try.
type adviser struct {
	advice   []task.Advice
	patterns patterns

	known      string // the first complaint that there is advice for, with that advice
	firstError string
	last       string
	lastStdout string // counts only if stderr is silent
}

// maxComplaintLength leaves room for the advice in a failure's message.
const maxComplaintLength = 300

func (a *adviser) readStderr(text string) {
	a.last = text
	if a.known == "" {
		a.known = a.advise(text)
	}
	if a.firstError == "" && strings.Contains(strings.ToLower(text), "error") {
		a.firstError = text
	}
}

// advise returns a complaint with what to try, or nothing if the profile has no advice for it.
func (a *adviser) advise(complaint string) string {
	for _, advice := range a.advice {
		if essence, ok := a.patterns.find(advice.Match, complaint); ok {
			return withRemedy(essence, advice.Try)
		}
	}
	return ""
}

// Advise adds to a failure's message what the profile says to try, if anything.
func Advise(profile *task.Profile, message string) string {
	a := adviser{advice: profile.Advice, patterns: patterns{}}
	return cmp.Or(a.advise(message), message)
}

func (a *adviser) reason() string {
	const readLog = "tasks output ID --raw shows all that it printed"
	switch {
	case a.known != "":
		return a.known
	case a.firstError != "":
		return withRemedy(a.firstError, readLog)
	case a.last != "":
		return withRemedy(a.last, readLog)
	case a.lastStdout != "":
		return cmp.Or(a.advise(a.lastStdout), withRemedy(a.lastStdout, readLog))
	}
	return withRemedy("it gave no reason", readLog)
}

func withRemedy(complaint, remedy string) string {
	return textutil.Clip(strings.TrimRight(complaint, ". "), maxComplaintLength) + "; " + remedy
}
