package commands

import (
	"bufio"
	"context"
	"os"
	"strings"

	"tasks/commands/cli"
	"tasks/exec"
	"tasks/exec/request"
	"tasks/taskfs/fault"
	"tasks/taskfs/units"
)

// Streams is a process's standard files.
type Streams struct{ In, Out, Err *os.File }

// env is what every verb is given: a way to print, to read input, and to open the manager.
type env struct {
	*printer
	umask      int
	dir, owner string // from the global flags
}

func newEnv(streams Streams, umask int) *env {
	return &env{printer: &printer{Streams: streams, out: bufio.NewWriter(streams.Out)}, umask: umask}
}

func (e *env) managerOptions() (exec.Options, error) {
	options := exec.Options{Dir: e.dir, Owner: e.owner, Umask: e.umask, Warn: e.warn}
	if options.Dir == "" {
		options.Dir = os.Getenv("TASKS_DIR")
	}
	if owner, set := os.LookupEnv("TASKS_OWNER"); set && options.Owner == "" {
		// A script whose variable came out empty must not reach the default owner's tasks.
		if strings.TrimSpace(owner) == "" {
			return options, fault.Invalidf("TASKS_OWNER is set, but blank").Hintf("give it a value, or unset it")
		}
		options.Owner = owner
	}
	return options, nil
}

// managed makes the action of a verb that works on a reconciled root.
func (e *env) managed(run func(context.Context, *exec.Manager, []string) error) cli.Action {
	return func(ctx context.Context, args []string) error {
		options, err := e.managerOptions()
		if err != nil {
			return err
		}
		m, err := exec.Open(options)
		if err != nil {
			return err
		}
		return run(ctx, m, args)
	}
}

// readText is words as one line or, for "-", stdin without its last line ending.
func (e *env) readText(words []string, what string, limit units.Size) (string, error) {
	if len(words) != 1 || words[0] != request.StdinName {
		return strings.Join(words, " "), nil
	}
	data, err := e.files().ReadAll(request.StdinName, what, limit+2) // with room for CR LF
	if err != nil {
		return "", err
	}
	text, hadNewline := strings.CutSuffix(string(data), "\n")
	if hadNewline {
		text = strings.TrimSuffix(text, "\r")
	}
	return text, nil
}

// files reads the files that the user names, and stdin.
func (e *env) files() request.Files { return request.Files{Stdin: e.In} }
