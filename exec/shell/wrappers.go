package shell

import (
	"iter"
	"path"
	"slices"
)

// commandsIn yields each part of a command that may be run as a command itself, with the index at
// which it starts. Wrappers such as timeout, sudo and find are too many to list, so any word may
// name a program, unless the first names one that is known to run none.
func commandsIn(args []string) iter.Seq2[int, []string] {
	return func(yield func(int, []string) bool) {
		for start := range args {
			if !yield(start, args[start:]) || runsNothing(args[0]) {
				return
			}
		}
	}
}

// runsNothing knows the programs that are often given a shell's name as mere text. A
// project's own bin/test is none of them.
func runsNothing(program string) bool {
	dir, name := path.Split(program)
	return slices.Contains([]string{"", "/bin/", "/usr/bin/"}, dir) &&
		slices.Contains([]string{"grep", "egrep", "fgrep", "rg", "echo", "printf", "tee", "test", "[", "type", "which"}, name)
}
