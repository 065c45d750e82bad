package mcp

import (
	"errors"
	"regexp"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"tasks/exec"
	"tasks/taskfs/fault"
)

// inToolTerms rewords the refusal of a task, which is written for the command line: flags
// become the arguments of task_run, and verbs tools. A command with no tool is left whole.
func inToolTerms(err error) error {
	idioms := strings.NewReplacer(
		"tasks ls --all", "task_status with no task_id",
		"tasks resume", "task_resume",
		"as in: -- gemini --acp", `as in ["gemini","--acp"]`,
		"after --", "in command",
		"needs -c: tasks run -c %s", `needs a shell, as in ["sh","-c",LINE] where LINE is %s`,
		"other -e values", "other env values",
		"-c 'COMMAND < FILE'", `["sh","-c","COMMAND < FILE"]`,
	)
	respell := flagsAsArguments(runSchema())
	return fault.Reword(err, func(text string) string { return respell(idioms.Replace(text)) })
}

// namingArguments rewords only the flags in an error that are arguments of a tool's input.
func namingArguments(input *jsonschema.Schema, err error) error {
	if partial, ok := errors.AsType[*exec.PartialError](err); ok {
		return &exec.PartialError{Done: partial.Done, Err: namingArguments(input, partial.Err)}
	}
	return fault.Reword(err, flagsAsArguments(input))
}

func flagsAsArguments(input *jsonschema.Schema) func(string) string {
	flag := regexp.MustCompile(`--([a-z][a-z-]*)( [A-Z]+\b)?`) // with its placeholder, if it has one
	respell := func(words string) string {
		name := argumentName(flag.FindStringSubmatch(words)[1])
		if input.Properties[name] == nil {
			return words
		}
		return name
	}
	short := strings.NewReplacer("with -i", "with interactive", "with -t", "with tty") // of task_run, whichever tool says so
	return func(text string) string { return short.Replace(flag.ReplaceAllStringFunc(text, respell)) }
}
