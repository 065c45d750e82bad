package cli_test

import (
	"slices"
	"strings"
	"testing"

	"tasks/commands"
	"tasks/taskfs/fault"
)

// FuzzArgv reads a command line, given as words between NULs.
func FuzzArgv(f *testing.F) {
	for _, seed := range []string{
		"output job --tail 5", "--json ls -q", "--tail=5 logs job", "run -wi -e A=b --env C=d -- help --json", "run -dtext sh -c x",
		"queue --owner o set q --slots 2", "queue", "msg job -- -x", "edit job --priority -5", "run --id", "- -- --", "-h run",
	} {
		f.Add(strings.ReplaceAll(seed, " ", "\x00"))
	}
	program := commands.Definition()
	f.Fuzz(func(t *testing.T, joined string) {
		words := strings.Split(joined, "\x00")
		if l, err := program.Sort(append([]string{"run", "--"}, words...)); err != nil || !slices.Equal(l.Args(), words) || len(l.Flags()) > 0 {
			t.Fatalf("the command %q became %q, %v", words, l.Args(), err)
		}
		l, err := program.Sort(words)
		if err != nil {
			if fault.CodeOf(err) != fault.Invalid {
				t.Fatalf("%q: %v", words, err)
			}
			return
		}
		rest := words
		for _, arg := range l.Args() {
			at := slices.Index(rest, arg)
			if at < 0 {
				t.Fatalf("the arguments %q are not among %q, in that order", l.Args(), words)
			}
			rest = rest[at+1:]
		}
		if program.TakesTail(l) && !slices.Equal(l.Args(), words[len(words)-len(l.Args()):]) {
			t.Fatalf("the command %q is not the end of %q", l.Args(), words)
		}
		// The sorted line means the same, unless it has a flag of another verb, which is then refused.
		again, err := program.Sort(slices.Concat(l.Verbs(), l.Flags(), []string{"--"}, l.Args()))
		foreign := slices.ContainsFunc(l.Flags(), func(flag string) bool {
			name, _, _ := strings.Cut(flag[2:], "=")
			return !l.HasFlag(name)
		})
		if !foreign && (err != nil || !slices.Equal(again.Verbs(), l.Verbs()) || again.JSON != l.JSON || !slices.Equal(again.Sorted(), l.Sorted())) {
			t.Fatalf("%q was sorted into %q, and that into %q, %v", words, l.Sorted(), again.Sorted(), err)
		}
	})
}
