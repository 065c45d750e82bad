package slurm

import (
	"slices"
	"testing"
)

func TestOptionsAreSplitAsByAShell(t *testing.T) {
	for text, want := range map[string][]string{
		"":                               {},
		" -p gpu\t--gres=gpu:1\n":        {"-p", "gpu", "--gres=gpu:1"},
		`--comment='a "b" $c' -C "x|y"`:  {`--comment=a "b" $c`, "-C", "x|y"},
		`--comment a\ b --wckey "\"\x" `: {"--comment", "a b", "--wckey", `"\x`},
		`--comment ''`:                   {"--comment", ""},
	} {
		if got, err := ParseOptions(text); err != nil || !slices.Equal(got.Slurm.Options, want) {
			t.Errorf("%q: got %+v, %v; want %+v", text, got, err, want)
		}
	}
	for _, text := range []string{`-C 'x`, `-C x\`, "gpu", "-p a b", "-pa b", "--mem=1G b", "-H --", "-H :", "-n2", "--output=x", "\xff"} {
		if got, err := ParseOptions(text); err == nil {
			t.Errorf("%q was taken for %q", text, got.Slurm.Options)
		}
	}
}

func TestTheReportIsFilteredOutHoweverItArrives(t *testing.T) {
	const stdout = "from a prolog\nname started 7 n2\nname started 8 n1\nno newline"
	for size := 1; size <= len(stdout); size++ {
		l, output, reports := &Launch{Job: &Job{name: "name"}}, "", 0
		for chunk := range slices.Chunk([]byte(stdout), size) {
			kept, reported := l.Filter(chunk)
			if output += string(kept); reported {
				reports++
			}
		}
		if job := l.Placed(); output != "from a prolog\nname started 8 n1\nno newline" || reports != 1 || job.ID != "7" || job.Node != "n2" {
			t.Fatalf("in pieces of %d: output %q, %d reports, job %v", size, output, reports, job)
		}
	}
}
