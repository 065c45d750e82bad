package commands

import (
	"os"
	"slices"
	"strings"

	"tasks/commands/render"
	"tasks/completions"
	"tasks/exec"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// completeWord starts the hidden command that the completion scripts call. Package
// completions describes what it prints.
const completeWord = "__complete"

// offer is what may stand under the cursor: some words, or what the shell knows better.
type offer struct {
	kind  string
	words []render.Entry
}

const (
	offerWords    = "words"
	offerFiles    = "files"
	offerDirs     = "dirs"
	offerPrograms = "programs"
)

func wordsOf[S ~string](words ...S) offer {
	o := offer{kind: offerWords}
	for _, word := range words {
		o.words = append(o.words, render.Entry{Term: string(word)})
	}
	return o
}

// completer reads an unfinished line. It sets no flag, because setting some reads a file, and
// it only glances at the root.
type completer struct {
	*app
	root *verb
	line *line
}

// complete prints what the last of the words may become.
func (a *app) complete(words []string) error {
	if len(words) == 0 {
		words = []string{""}
	}
	c := &completer{app: a, root: a.rootVerb()}
	found, typed := c.offer(words[:len(words)-1], words[len(words)-1])
	a.println(found.kind)
	lead := strings.TrimSuffix(words[len(words)-1], typed)
	for _, word := range found.words {
		if strings.HasPrefix(word.Term, typed) && word.Term == render.Clean(word.Term) {
			a.println(strings.TrimSuffix(lead+word.Term+"\t"+render.Clean(textutil.Clip(word.Text, 80)), "\t"))
		}
	}
	return nil
}

// offer also returns the part of the current word that is being completed.
func (c *completer) offer(before []string, current string) (found offer, typed string) {
	// What the parser makes of a flag in the cursor's place tells what may stand there.
	const probe = "--help"
	c.line, _ = parseLine(c.root, c.globalFlags(), append(slices.Clone(before), probe))
	v, args := c.line.verb(), c.line.args
	options := slices.Concat(v.flags, c.globalFlags())
	if len(args) > 0 && args[len(args)-1] == probe {
		return c.argument(args[:len(args)-1]), current
	}
	if name, pending := strings.CutSuffix(c.line.flags[len(c.line.flags)-1], "="+probe); pending {
		return c.valueOf(options, name), current
	}
	if !strings.HasPrefix(current, "-") {
		return c.argument(args), current
	}
	if name, value, attached := strings.Cut(current, "="); attached {
		return c.valueOf(options, name), value
	}
	found.kind = offerWords
	for _, o := range options {
		found.words = append(found.words, render.Entry{Term: "--" + o.name, Text: o.usage})
	}
	return found, current
}

func (c *completer) valueOf(options []*option, flag string) offer {
	switch o := findOption(options, strings.TrimLeft(flag, "-")); {
	case o == nil:
		return wordsOf[string]()
	case o.value == "TASK":
		return c.tasks()
	default:
		return c.values(o.value)
	}
}

// argument offers the argument that follows those given.
func (c *completer) argument(given []string) offer {
	switch v := c.line.verb(); {
	case len(v.subverbs) > 0:
		return verbsOf(v)
	case v.takesTail && len(given) == 0:
		return offer{kind: offerPrograms}
	case v.takesTail:
		return offer{kind: offerFiles}
	case v.name == "help" && len(given) == 0:
		found := verbsOf(c.root)
		found.words = append(found.words, render.Entry{Term: agentsTopic, Text: "A page for an agent's instructions"})
		return found
	case v.name == "help" && len(given) == 1 && c.root.subverb(given[0]) != nil:
		return verbsOf(c.root.subverb(given[0]))
	case v.placeholder(len(given)) == "TASK":
		found := c.tasks(statusesFor(v)...)
		found.words = slices.DeleteFunc(found.words, func(word render.Entry) bool { return slices.Contains(given, word.Term) })
		return found
	default:
		return c.values(v.placeholder(len(given)))
	}
}

// placeholder is what the usage line calls the nth argument, counted from 0.
func (v *verb) placeholder(n int) string {
	for word := range strings.FieldsSeq(v.args) {
		name := strings.Trim(word, "[].")
		if name == "FLAGS" || name == "|" || strings.HasPrefix(name, "-") {
			continue
		}
		if n--; n < 0 || strings.Contains(word, "...") {
			return name
		}
	}
	return ""
}

// statusesFor is the statuses of the tasks that a verb has a use for, or none for all.
func statusesFor(v *verb) []task.Status {
	switch v.name {
	case "cancel":
		return []task.Status{task.Queued, task.Running}
	case "msg", "signal":
		return []task.Status{task.Running}
	case "edit":
		return []task.Status{task.Queued}
	case "rm", "restart", "resume":
		return []task.Status{task.Completed, task.Failed, task.Cancelled}
	}
	return nil
}

func verbsOf(v *verb) offer {
	found := offer{kind: offerWords}
	for _, sub := range v.subverbs {
		found.words = append(found.words, render.Entry{Term: sub.name, Text: sub.summary})
	}
	return found
}

// values offers what a placeholder of the help stands for.
func (c *completer) values(placeholder string) offer {
	var words []string
	switch placeholder {
	case "FILE":
		return offer{kind: offerFiles}
	case "DIR":
		return offer{kind: offerDirs}
	case "STATUS":
		return wordsOf(task.Statuses()...)
	case "KEY":
		words = task.ConfigKeys()
	case "SHELL":
		words = completions.Shells()
	case "SIGNAL":
		words = strings.Fields("HUP INT QUIT KILL TERM USR1 USR2 STOP CONT")
	case "AGENT":
		if m := c.manager(); m != nil {
			words = m.AgentNames()
		}
	case "QUEUE":
		if m := c.manager(); m != nil {
			queues, _ := m.Queues()
			for _, queue := range queues {
				words = append(words, queue.Name)
			}
		}
	}
	return wordsOf(words...)
}

// offeredTasks bounds the tasks on offer besides the running ones.
const offeredTasks = 200

func (c *completer) tasks(statuses ...task.Status) offer {
	found, m := offer{kind: offerWords}, c.manager()
	if m == nil {
		return found
	}
	seen := map[string]bool{"": true}
	for _, t := range m.Glance(statuses, offeredTasks) {
		for _, word := range []string{t.Name, t.ID} {
			if !seen[word] {
				seen[word] = true
				found.words = append(found.words, render.Entry{Term: word, Text: string(t.Status) + ": " + t.Title()})
			}
		}
	}
	return found
}

// manager opens the root that the line names, or returns nil: a prompt is no place for errors.
func (c *completer) manager() *exec.Manager {
	for _, flag := range c.line.flags {
		switch name, value, _ := strings.Cut(flag, "="); name {
		case "--owner":
			c.owner = value
		case "--dir":
			if c.dir = value; strings.HasPrefix(value, "~/") { // the shell has expanded nothing yet
				c.dir = os.Getenv("HOME") + value[1:]
			}
		}
	}
	options, err := c.managerOptions()
	if err != nil {
		return nil
	}
	options.Warn = nil
	m, _ := exec.OpenUnreconciled(options)
	return m
}
