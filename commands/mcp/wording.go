package mcp

import (
	"regexp"
	"strings"

	"tasks/taskfs/fault"
)

// inToolTerms rewords the refusal of a task, which is written for the command line: flags
// become the arguments of task_run, and verbs tools. A command with no tool is left whole.
func inToolTerms(err error) error {
	input := runSchema()
	idioms := strings.NewReplacer(
		"tasks ls --all", "task_status with no task_id",
		"tasks resume", "task_resume",
		"after --", "in command",
		"other -e values", "other env values",
		"-c 'COMMAND < FILE'", `["sh","-c","COMMAND < FILE"]`,
	)
	flag := regexp.MustCompile(`--([a-z][a-z-]*)( [A-Z]+\b)?`) // with its placeholder, if it has one
	respell := func(words string) string {
		name := argumentName(flag.FindStringSubmatch(words)[1])
		if input.Properties[name] == nil {
			return words
		}
		return name
	}
	return fault.Reword(err, func(text string) string {
		return flag.ReplaceAllStringFunc(idioms.Replace(text), respell)
	})
}
