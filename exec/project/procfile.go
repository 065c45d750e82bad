package project

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"unicode"

	"tasks/exec/proc"
	"tasks/exec/ready"
	"tasks/exec/request"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
	"tasks/taskfs/units"
)

// As in foreman, the first entry's port is $PORT or this, and each next one's is a step higher.
const (
	defaultBasePort = "5000"
	portStep        = 100
)

func (r *reader) readProcfile(data []byte) error {
	givenPort := cmp.Or(proc.Getenv(r.env, portVariable), os.Getenv(portVariable), defaultBasePort)
	base, err := units.ParseInt(givenPort, 1, ready.MaxPort)
	if err != nil {
		return fmt.Errorf("%s: %w", portVariable, err)
	}
	for number, line := range textutil.Lines(data) {
		if strings.TrimSpace(line) == "" {
			continue
		}
		entry, err := r.procfileEntry(line, number)
		if err != nil {
			return r.errorAt(number, err)
		}
		entry.Project.BasePort = base
		entry.WantedPort = base + portStep*(len(r.entries)-1)
	}
	if len(r.entries) == 0 {
		return fault.Invalidf("%s defines no task", r.file.Name).Hintf("each is a line, such as: web: npm start")
	}
	return nil
}

func (r *reader) procfileEntry(line string, number int) (*Entry, error) {
	name, command, found := strings.Cut(line, ":")
	name = strings.TrimSpace(name)
	command = strings.TrimSpace(command)
	switch {
	case !found || name == "" || strings.ContainsFunc(name, isNotInName):
		return nil, fault.Invalidf("it is not NAME: COMMAND").Hintf("a name has letters, digits and ._-, and a comment starts with #")
	case textutil.Uncomment(command) == "":
		return nil, fault.Invalidf("%s has no command", textutil.Quote(name))
	}
	entry, err := r.add(name, number)
	if err != nil {
		return nil, err
	}
	entry.SetLine(command)
	entry.Restart = task.RestartOnFailure
	entry.settings = []string{command}
	return entry, request.CheckShellLine(command)
}

func isNotInName(c rune) bool {
	return !unicode.IsLetter(c) && !unicode.IsDigit(c) && !strings.ContainsRune("._-", c)
}
