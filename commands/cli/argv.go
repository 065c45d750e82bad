package cli

import (
	"cmp"
	"slices"
	"strings"

	urfave "github.com/urfave/cli/v2"

	"tasks/exec/request/option"
	"tasks/taskfs/fault"
	"tasks/taskfs/textutil"
	"tasks/taskfs/units"
)

// Line is a command line sorted into verbs, flags and arguments. The library stops reading
// flags at the first argument, so it is given them in that order, under their long names.
type Line struct {
	JSON bool // errors are wanted as JSON
	Help bool // it asks for help, or names no verb

	path  path
	flags []string // each is --name=value
	args  []string
}

func (l *Line) sorted() []string {
	return slices.Concat(l.path.names(), l.flags, []string{"--"}, l.args)
}

func (l *Line) lacks(flag urfave.Flag) bool {
	_, given := l.lookUp(flag.Names()[0])
	return !given
}

// Flag returns the last value that the line gives a flag, as it was typed.
func (l *Line) Flag(name string) string {
	value, _ := l.lookUp(name)
	return value
}

func (l *Line) lookUp(name string) (value string, given bool) {
	for _, flag := range slices.Backward(l.flags) {
		if value, found := strings.CutPrefix(flag, "--"+name+"="); found {
			return value, true
		}
	}
	return "", false
}

// sorter reads words one by one.
type sorter struct {
	Line
	rest []string
	err  error // the first; reading goes on, to learn whether errors are wanted as JSON
}

// Sort sorts a line's words, and sets no flag. It returns a line even with an error.
func (p *Program) Sort(words []string) (*Line, error) {
	s := &sorter{Line: Line{path: path{p.root}}, rest: words}
	for len(s.rest) > 0 {
		word := s.take()
		command := s.path.last()
		switch {
		case word == "--":
			if p.verbs[command].KeepsDashes && len(s.args) > 0 {
				s.args = append(s.args, word)
			}
			s.takeRest()
		case isFlag(word, command) && command.Command(word) == nil: // --version is a verb
			s.readFlag(word)
		case len(command.Subcommands) > 0 && s.err == nil:
			s.descend(word, p.verbs[command].Suggestions)
		default:
			s.args = append(s.args, word)
			if p.verbs[command].TakesTail {
				s.takeRest()
			}
		}
	}
	subcommands := s.path.last().Subcommands
	switch {
	case len(subcommands) == 0:
	case len(s.args) > 0:
		s.fail(fault.Invalidf("unexpected argument %s", textutil.Quote(s.args[0])).Hintf("to run a command: tasks run -- COMMAND"))
	case len(s.path) == 1:
		s.Help = true
	case !s.Help:
		s.path = append(s.path, subcommands[0])
	}
	return &s.Line, s.err
}

// isFlag lets through what no flag of the command looks like: "-", a negative number, a sentence.
func isFlag(word string, command *urfave.Command) bool {
	if len(word) < 2 || word[0] != '-' {
		return false
	}
	name, _, _ := strings.Cut(word, "=")
	isNumber := '0' <= word[1] && word[1] <= '9' && optionsOf(command).Find(word[1:2]) == nil
	return !isNumber && !strings.ContainsAny(name, " \t\n")
}

func (s *sorter) take() string {
	word := s.rest[0]
	s.rest = s.rest[1:]
	return word
}

func (s *sorter) takeRest() {
	s.args = append(s.args, s.rest...)
	s.rest = nil
}

func (s *sorter) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

func (s *sorter) descend(word string, suggestions map[string]string) {
	sub := s.path.last().Command(word)
	if sub == nil {
		s.fail(errUnknownVerb(s.path, word, suggestions))
		return
	}
	s.path = append(s.path, sub)
}

func errUnknownVerb(parent path, word string, suggestions map[string]string) error {
	var names []string
	for _, sub := range parent.last().Subcommands {
		names = append(names, sub.Names()...)
	}
	problem := fault.Invalidf("unknown command %s", textutil.Quote(word))
	if near := cmp.Or(suggestions[strings.ToLower(word)], option.Nearest(word, names)); near != "" {
		return problem.Hintf("did you mean: %s %s", parent, near)
	}
	return problem.Hintf("%s --help lists the commands", parent)
}

// options is the flags that may come now. Before the verb is known, that includes the
// flags of the verb that is still to come.
func (s *sorter) options() option.Set {
	command := s.path.last()
	options := optionsOf(command)
	for _, word := range s.rest {
		if len(command.Subcommands) == 0 {
			break
		}
		if sub := command.Command(word); sub != nil {
			options = append(options, optionsOf(sub)...)
			command = sub
		}
	}
	return options
}

// readFlag reads --name, --name=value, -name, -n, -nVALUE, or several short switches as one word.
func (s *sorter) readFlag(word string) {
	options := s.options()
	name, value, attached := strings.Cut(strings.TrimPrefix(word[1:], "-"), "=")
	if o := options.Find(name); o != nil {
		s.add(o, value, attached)
		return
	}
	isLong := word[1] == '-' || resemblesLongFlag(name, options)
	if !isLong && s.readShortFlags(word[1:], options) {
		return
	}
	typed, _, _ := strings.Cut(word, "=")
	s.fail(errUnknownFlag(s.path, typed, options))
}

// resemblesLongFlag tells a typo such as -timout from a run of short flags. No long flag has a
// capital letter, so -eNAME=x is -e with its value.
func resemblesLongFlag(name string, options option.Set) bool {
	return len(name) >= 4 && name == strings.ToLower(name) && option.Nearest(name, options.Names()) != ""
}

// readShortFlags reports whether it knew every letter.
func (s *sorter) readShortFlags(letters string, options option.Set) bool {
	for {
		o := options.Find(letters[:1])
		if o == nil {
			return false
		}
		letters = letters[1:]
		if o.Kind != option.KindSwitch || letters == "" {
			s.add(o, letters, letters != "")
			return true
		}
		s.add(o, "", false)
	}
}

func errUnknownFlag(command path, flag string, options option.Set) error {
	problem := fault.Invalidf("unknown flag %s", textutil.Quote(flag))
	if near := option.Nearest(strings.TrimLeft(flag, "-"), options.Names()); near != "" {
		return problem.Hintf("did you mean --%s?", near)
	}
	return problem.Hintf("%s --help lists the flags; put -- before an argument that starts with a dash", command)
}

func (s *sorter) add(o *option.Option, value string, attached bool) {
	switch {
	case attached:
	case o.Kind == option.KindSwitch:
		value = "true"
	case len(s.rest) == 0 || s.rest[0] == "--":
		s.fail(fault.Invalidf("--%s needs a value", o.Name).Hintf("write --%s %s", o.Name, o.Arg))
	default:
		value = s.take()
	}
	s.flags = append(s.flags, "--"+o.Name+"="+value)
	switch o.Name {
	case JSONFlag:
		s.JSON = isOn(value)
	case HelpFlag:
		s.Help = s.Help || isOn(value)
	}
}

// isOn takes a bad value for off. It is reported when the flag is set.
func isOn(value string) bool {
	on, err := units.ParseBool(value)
	return err == nil && on
}
