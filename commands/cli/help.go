package cli

import (
	"cmp"
	"slices"
	"strings"

	"tasks/commands/render"
	"tasks/exec/request/option"
)

// Help returns what --help says of a line's verb. A terminal shows only the end of a long page,
// so there a verb that has everyday flags gives only those.
func (p *Program) Help(line *Line, screen render.Screen) *render.Help {
	help := p.screenHelp(line.path)
	if everyday := p.everydaySections(line.path); screen.Terminal && len(everyday) > 0 {
		help.Details = nil
		help.Terse = true
		help.Flags = everyday
		help.Footer = line.path.helpCommand() + " tells more, and lists every flag."
	}
	return help
}

func (p *Program) everydaySections(at path) (sections []render.Section) {
	verb := p.verbs[at.last()]
	for _, name := range verb.Everyday {
		sections = addEntry(sections, "Everyday flags", flagEntry(verb.Flags.Find(name)))
	}
	return sections
}

func flagEntry(o *option.Option) render.Entry {
	return render.Entry{Term: flagTerm(o), Text: flagUsage(o)}
}

func (p path) helpCommand() string { return strings.Join(slices.Insert(p.names(), 1, "help"), " ") }

// HelpOf returns the help of the verb with these names, or with none the program's own.
func (p *Program) HelpOf(names []string) (*render.Help, error) {
	found := path{p.root}
	for _, name := range names {
		sub := found.last().Command(name)
		if sub == nil {
			return nil, errUnknownVerb(found, name, p.verbs[found.last()].Suggestions)
		}
		found = append(found, sub)
	}
	return p.screenHelp(found), nil
}

// screenHelp is a page that is read alone, so it has the global flags and says where to go on.
func (p *Program) screenHelp(at path) *render.Help {
	help := p.page(at)
	help.Flags = slices.Concat(p.everydaySections(at), help.Flags, p.globalSections())
	if len(help.Commands) > 0 {
		help.Footer = at.helpCommand() + " COMMAND tells more."
	}
	if len(at) == 1 {
		help.Footer += " tasks help agents prints a page for an agent's instructions."
	}
	return help
}

// Manual returns the program's own page, which alone has the global flags, and then each verb's.
func (p *Program) Manual() []*render.Help {
	pages := p.pagesFrom(path{p.root})
	pages[0].Flags = p.globalSections()
	return pages
}

func (p *Program) pagesFrom(at path) []*render.Help {
	pages := []*render.Help{p.page(at)}
	for _, sub := range at.last().Subcommands {
		pages = append(pages, p.pagesFrom(append(slices.Clip(at), sub))...)
	}
	return pages
}

func (p *Program) globalSections() []render.Section {
	return flagSections("Flags of every command", p.global)
}

func (p *Program) page(at path) *render.Help {
	command := at.last()
	own := slices.DeleteFunc(optionsOf(command), func(o *option.Option) bool { return slices.Contains(p.global, o) })
	help := &render.Help{
		Name: at.String(), Args: command.ArgsUsage, Aliases: command.Aliases, Summary: command.Usage,
		Flags: flagSections("Flags", own), Examples: strings.Split(command.UsageText, "\n"),
	}
	if command.Description != "" {
		help.Details = strings.Split(command.Description, "\n\n")
	}
	for _, sub := range command.Subcommands {
		help.Commands = addEntry(help.Commands, cmp.Or(sub.Category, "Commands"), render.Entry{Term: sub.Name, Text: sub.Usage})
	}
	return help
}

func flagSections(defaultHeading string, options option.Set) []render.Section {
	var sections []render.Section
	for _, o := range options {
		sections = addEntry(sections, cmp.Or(o.Section, defaultHeading), flagEntry(o))
	}
	return sections
}

func addEntry(sections []render.Section, heading string, entry render.Entry) []render.Section {
	if len(sections) == 0 || sections[len(sections)-1].Heading != heading {
		sections = append(sections, render.Section{Heading: heading})
	}
	last := &sections[len(sections)-1]
	last.Entries = append(last.Entries, entry)
	return sections
}
