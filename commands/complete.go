package commands

import (
	"os"
	"slices"
	"strconv"
	"strings"

	"tasks/commands/cli"
	"tasks/commands/render"
	"tasks/commands/setup"
	"tasks/completions"
	"tasks/exec"
	"tasks/taskfs/task"
)

// completeWord starts the hidden command that the completion scripts call. Package
// completions describes what it prints.
const completeWord = "__complete"

// complete prints what the last of the words may become. It changes nothing in the root.
func complete(e *env, program *cli.Program, words []string) {
	lookUp := func(query cli.Query) cli.Offer { return offerValues(e, query) }
	for _, line := range program.Complete(words, lookUp) {
		e.println(line)
	}
}

// offerValues offers what a placeholder of the help stands for.
func offerValues(e *env, query cli.Query) cli.Offer {
	fromRoot := func(offer func(*exec.Manager) cli.Offer) cli.Offer {
		m, err := openForCompletion(e, query.Line)
		if err != nil {
			return cli.Offer{} // a prompt is no place for errors
		}
		return offer(m)
	}
	switch query.Placeholder {
	case "STATUS":
		return inList(cli.Words(query.Choices...), query.Typed, "")
	case "LEVEL":
		return cli.Words(task.AllowRead, task.AllowEdit, task.AllowAll)
	case "TIME":
		return cli.Words("noon", "midnight", "tomorrow")
	case "GROUP":
		return fromRoot(func(m *exec.Manager) cli.Offer { return offerFromTasks(m, groupOf) })
	case "KEY=VALUE":
		return fromRoot(func(m *exec.Manager) cli.Offer { return offerFromTasks(m, labelsOf) })
	case "PATHS":
		return inList(fromRoot(offerPaths), query.Typed, "-")
	case "WHEN":
		return cli.Words(task.RestartOnFailure, task.RestartAlways)
	case "SHELL":
		return cli.Words(completions.Shells()...)
	case "PROGRAM":
		return cli.Words(setup.Names()...)
	case "SIGNAL":
		return cli.Words("HUP", "INT", "QUIT", "KILL", "TERM", "USR1", "USR2", "STOP", "CONT")
	case "AGENT":
		return fromRoot(func(m *exec.Manager) cli.Offer { return cli.Words(m.Settings.AgentNames()...) })
	case "QUEUE":
		return fromRoot(offerQueues)
	case "TASK":
		if strings.HasPrefix(query.Typed, task.Last) {
			return fromRoot(offerNewest)
		}
		return fromRoot(func(m *exec.Manager) cli.Offer { return offerTasks(m, query) })
	}
	return cli.Offer{}
}

func offerQueues(m *exec.Manager) cli.Offer {
	queues, _ := m.Queues.List() // after an error there are none to offer
	var names []string
	for _, queue := range queues {
		names = append(names, queue.Name)
	}
	return cli.Words(names...)
}

// offeredTasks bounds the tasks on offer besides the running ones.
const offeredTasks = 200

func offerTasks(m *exec.Manager, query cli.Query) cli.Offer {
	var offer cli.Offer
	seen := map[string]bool{"": true}
	for _, t := range m.Lists.Cached(query.TaskStatuses, offeredTasks) {
		for _, word := range []string{t.Name, t.ID} {
			if seen[word] || slices.Contains(query.Given, word) {
				continue
			}
			seen[word] = true
			offer.Words = append(offer.Words, taskEntry(word, t))
		}
	}
	return offer
}

// offerNewest offers @, @2 and so on, each with the task that it stands for.
func offerNewest(m *exec.Manager) cli.Offer {
	const offered = 9
	var offer cli.Offer
	tasks := m.Lists.Cached(nil, offered)
	for i, t := range tasks[:min(len(tasks), offered)] {
		word := task.Last
		if i > 0 {
			word += strconv.Itoa(i + 1)
		}
		offer.Words = append(offer.Words, taskEntry(word, t))
	}
	return offer
}

func taskEntry(word string, t *exec.Task) render.Entry {
	return render.Entry{Term: word, Text: string(t.Status) + ": " + t.Title()}
}

// openForCompletion opens the root that an unfinished line names, without reconciling it.
func openForCompletion(e *env, line *cli.Line) (*exec.Manager, error) {
	e.owner = line.Flag("owner")
	e.dir = line.Flag("dir")
	if strings.HasPrefix(e.dir, "~/") { // the shell has expanded nothing yet
		e.dir = os.Getenv("HOME") + e.dir[1:]
	}
	options, err := e.managerOptions()
	if err != nil {
		return nil, err
	}
	options.Warn = nil
	return exec.OpenUnreconciled(options)
}
