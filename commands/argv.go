package commands

import (
	"cmp"
	"slices"
	"strings"

	"tasks/taskfs/fault"
	"tasks/taskfs/textutil"

	"github.com/urfave/cli/v2"
	"github.com/xrash/smetrics"
)

// line is a command line sorted into verbs, flags and arguments. The library stops reading
// flags at the first argument, so it is given them in that order, under their long names.
type line struct {
	path  []*verb // from the root down
	flags []string
	args  []string

	json, help bool
}

func (l *line) verb() *verb { return l.path[len(l.path)-1] }

func pathName(path []*verb) string {
	var names []string
	for _, v := range path[1:] {
		names = append(names, v.name)
	}
	return strings.Join(names, " ")
}

// lineParser reads words one by one.
type lineParser struct {
	line
	global []*option
	rest   []string
	err    error // the first; reading goes on, to learn whether errors are wanted as JSON
}

func parseLine(root *verb, global []*option, words []string) (*line, error) {
	p := &lineParser{line: line{path: []*verb{root}}, global: global, rest: words}
	for len(p.rest) > 0 {
		word := p.take()
		switch v := p.verb(); {
		case word == "--":
			p.args, p.rest = append(p.args, p.rest...), nil
		case isFlag(word) && v.subverb(word) == nil: // --version is a verb
			p.flag(word)
		case len(v.subverbs) > 0 && p.err == nil:
			p.descend(word)
		case v.takesTail:
			p.args, p.rest = append([]string{word}, p.rest...), nil
		default:
			p.args = append(p.args, word)
		}
	}
	if v := p.verb(); len(v.subverbs) > 0 && len(p.args) > 0 {
		p.fail(fault.Invalidf("unexpected argument %s", textutil.Quote(p.args[0])).Hintf("to run a command: tasks run -- COMMAND"))
	} else if v != root && len(v.subverbs) > 0 && !p.help {
		p.path = append(p.path, v.subverbs[0])
	}
	return &p.line, p.err
}

// isFlag lets through what no flag looks like: "-", a negative number, a sentence.
func isFlag(word string) bool {
	name, _, _ := strings.Cut(word, "=")
	return len(word) > 1 && word[0] == '-' && !strings.ContainsAny(name[1:min(2, len(name))], "0123456789") && !strings.ContainsAny(name, " \t\n")
}

func (p *lineParser) take() (word string) {
	word, p.rest = p.rest[0], p.rest[1:]
	return word
}

func (p *lineParser) fail(problem *fault.Error) {
	if p.err == nil {
		p.err = problem
	}
}

func (p *lineParser) descend(word string) {
	if sub := p.verb().subverb(word); sub != nil {
		p.path = append(p.path, sub)
		return
	}
	p.fail(unknownVerb(p.path, word))
}

func unknownVerb(path []*verb, word string) *fault.Error {
	var names []string
	for _, sub := range path[len(path)-1].subverbs {
		names = append(append(names, sub.name), sub.aliases...)
	}
	prefix := strings.TrimSpace("tasks " + pathName(path))
	problem := fault.Invalidf("unknown command %s", textutil.Quote(word))
	if near := nearest(word, names); near != "" {
		return problem.Hintf("did you mean: %s %s", prefix, near)
	}
	return problem.Hintf("%s --help lists the commands", prefix)
}

// options is the flags that may come now. Before the verb is known, that includes the
// flags of the verb that is still to come.
func (p *lineParser) options() []*option {
	options := slices.Concat(p.verb().flags, p.global)
	v := p.verb()
	for _, word := range p.rest {
		if len(v.subverbs) == 0 {
			break
		}
		if sub := v.subverb(word); sub != nil {
			options, v = append(options, sub.flags...), sub
		}
	}
	return options
}

// flag reads --name, --name=value, -name, -n, -nVALUE, or several short switches as one word.
func (p *lineParser) flag(word string) {
	options := p.options()
	name, value, attached := strings.Cut(strings.TrimPrefix(word[1:], "-"), "=")
	if o := findOption(options, name); o != nil {
		p.add(o, value, attached)
		return
	}
	// A word that is nearly a long flag is a typo, and not a run of short ones.
	for rest := word[1:]; word[1] != '-' && (len(name) < 4 || nearest(name, optionNames(options)) == ""); rest = rest[1:] {
		o := findOption(options, rest[:1])
		if o == nil {
			break
		}
		if o.value != "" || len(rest) == 1 {
			p.add(o, rest[1:], len(rest) > 1)
			return
		}
		p.add(o, "", false)
	}
	p.fail(p.unknownFlag(word[:len(word)-len(strings.TrimLeft(word, "-"))]+strings.TrimLeft(name, "-"), options))
}

func optionNames(options []*option) (names []string) {
	for _, o := range options {
		names = append(names, o.name)
	}
	return names
}

func (p *lineParser) unknownFlag(flag string, options []*option) *fault.Error {
	problem := fault.Invalidf("unknown flag %s", textutil.Quote(flag))
	if near := nearest(strings.TrimLeft(flag, "-"), optionNames(options)); near != "" {
		return problem.Hintf("did you mean --%s?", near)
	}
	return problem.Hintf("%s --help lists the flags; put -- before an argument that starts with a dash", strings.TrimSpace("tasks "+pathName(p.path)))
}

func (p *lineParser) add(o *option, value string, attached bool) {
	switch {
	case attached:
	case o.value == "":
		value = "true"
	case len(p.rest) == 0 || p.rest[0] == "--":
		p.fail(fault.Invalidf("--%s needs a value", o.name).Hintf("write --%s %s", o.name, o.value))
	default:
		value = p.take()
	}
	on, _ := parseBool(value)
	p.json, p.help = p.json && o.name != "json" || on && o.name == "json", p.help || on && o.name == "help"
	p.flags = append(p.flags, "--"+o.name+"="+value)
}

// nearest returns the name that a mistyped word most likely meant, or nothing.
func nearest(word string, names []string) (best string) {
	word, bestScore := strings.ToLower(textutil.Clip(word, 64)), 0.8
	for _, name := range names {
		score := smetrics.JaroWinkler(word, name, 0.7, 4)
		if len(word) > 1 && len(word) == len(name) && slices.Equal(slices.Sorted(slices.Values([]byte(word))), slices.Sorted(slices.Values([]byte(name)))) {
			score = 1 // in a short word, two swapped letters score as no likeness at all
		}
		if score > bestScore {
			best, bestScore = name, score
		}
	}
	return best
}

// canonical is the line as the library is to read it.
func (l *line) canonical() []string {
	return slices.Concat([]string{"tasks", l.verb().name}, l.flags, []string{"--"}, l.args)
}

// command is the line's verb as the library is to run it.
func (l *line) command(global []*option) *cli.Command {
	v := l.verb()
	options := slices.Concat(v.flags, global)
	command := &cli.Command{
		Name: v.name, HideHelp: true, HideHelpCommand: true,
		Action: func(c *cli.Context) error {
			if err := v.checkArgs(pathName(l.path), c.Args().Slice()); err != nil {
				return err
			}
			return v.run(c.Context, c.Args().Slice())
		},
		OnUsageError: func(_ *cli.Context, err error, _ bool) error {
			var precise error
			for _, o := range options {
				precise = cmp.Or(precise, o.err)
			}
			return cmp.Or[error](precise, fault.Invalidf("%w", err))
		},
	}
	for _, o := range options {
		command.Flags = append(command.Flags, o)
	}
	return command
}
