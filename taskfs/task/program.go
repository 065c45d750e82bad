package task

import "tasks/taskfs/textutil"

// Program is the file that a word of a command stood for when its task was admitted.
type Program struct {
	Name textutil.Bytes `json:"name"`
	File textutil.Bytes `json:"file"` // for a symbolic link, LINK -> TARGET
}

// ProgramChange is a word that stands for another file than it did.
type ProgramChange struct {
	Program
	Was textutil.Bytes
}

// ProgramChanges compares the programs of a task with those of a later one.
func ProgramChanges(earlier, later []Program) (changes []ProgramChange) {
	for _, now := range later {
		for _, then := range earlier {
			if now.Name == then.Name && now.File != then.File {
				changes = append(changes, ProgramChange{now, then.File})
			}
		}
	}
	return changes
}
