package commands

import (
	"tasks/commands/cli"
	"tasks/exec/project"
)

// offerEntries completes the names of the nearest project.
func offerEntries([]string) cli.Offer {
	_, entries, _ := readProject("") // a file that cannot be read offers nothing
	return cli.Words(project.Names(entries)...)
}

func readProject(given string) (project.File, []*project.Entry, error) {
	file, err := project.Locate(given)
	if err != nil {
		return file, nil, err
	}
	entries, err := project.Read(file)
	return file, entries, err
}
