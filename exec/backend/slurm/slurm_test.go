package slurm

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func TestOptionsAreSplitAsByAShell(t *testing.T) {
	for text, want := range map[string][]string{
		"":                                {},
		" -p gpu\t--gres=gpu:1\n":         {"-p", "gpu", "--gres=gpu:1"},
		`--comment='a "b" $c' -C "x|y"`:   {`--comment=a "b" $c`, "-C", "x|y"},
		`--comment a\ b --wckey "\"\x" `:  {"--comment", "a b", "--wckey", `"\x`},
		"--ntasks-per-core=1 --exclusive": {"--ntasks-per-core=1", "--exclusive"},
		"-p gpu \\\n  --mem=1\\\nG \\\n":  {"-p", "gpu", "--mem=1G"},
		"-C \"a\\\nb\\$\\`\" -w 'c\\\n'":  {"-C", "ab$`", "-w", "c\\\n"},
		"-vpl -vp long":                   {"-vpl", "-vp", "long"},
		`--comment ''`:                    {"--comment", ""},
	} {
		if got, err := ParseOptions(text); err != nil || !slices.Equal(got.Slurm.Options, want) {
			t.Errorf("%q: got %+v, %v; want %+v", text, got, err, want)
		}
	}
	for _, text := range []string{`-C 'x`, `-C x\`, "gpu", "-p a b", "-pa b", "--mem=1G b", "-H --", "-H :", "-n2", "-vl", "-vvn2", "-vpa b", "-", "--output=x", "--out=x", "--cluster other", "\xff"} {
		if got, err := ParseOptions(text); err == nil {
			t.Errorf("%q was taken for %q", text, got.Slurm.Options)
		}
	}
}

func TestTheReportIsFilteredOutHoweverItArrives(t *testing.T) {
	const stdout = "from a prolog\nname started 7 n2\nname started 8 n1\nno newline"
	for size := 1; size <= len(stdout); size++ {
		l, output, reports := &srun{job: &job{name: "name"}}, "", 0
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

func TestBothFormsOfSqueuesExitCode(t *testing.T) {
	for exitCode, want := range map[string]unix.Signal{
		"0": 0, "768": 0, "35584": 0, "9": unix.SIGKILL, "139": unix.SIGSEGV, "4294967294": 0, // up to 22.05
		"0:0": 0, "3:0": 0, "139:0": 0, "0:9": unix.SIGKILL, "0:11": unix.SIGSEGV, // from 23.02
		"": 0, "N/A": 0, "0:": 0,
	} {
		got := parseStatus("7|FAILED|" + exitCode + "|main|N/A|None|\n6|COMPLETED|0|main|N/A|None|\n")
		if got != (Status{ID: "7", State: "FAILED", Reason: "None", partitions: "main", signal: want}) {
			t.Errorf("%q: got %+v, want signal %d", exitCode, got, want)
		}
	}
}

func TestAPreemptedJobIsOneInEveryVersion(t *testing.T) {
	for row, want := range map[string]string{
		"7|COMPLETED|0|main|2026-01-02T03:04:05|None|":   "PREEMPTED",
		"7|FAILED|15|main|2026-01-02T03:04:05|None|":     "PREEMPTED",
		"7|PREEMPTED|0:0|main|2026-01-02T03:04:05|None|": "PREEMPTED",
		"7|RUNNING|0|main|2026-01-02T03:04:05|None|":     "RUNNING",
		"7|COMPLETED|0|main|N/A|None|":                   "COMPLETED",
		"7|COMPLETED|0:0|main|None|None|":                "COMPLETED",
	} {
		if got := parseStatus(row + "\n").State; got != want {
			t.Errorf("%s: got %s, want %s", row, got, want)
		}
	}
}

func TestThePreludePassesArgumentsOnUnchanged(t *testing.T) {
	args := []string{":", "+", "+:", "++", "", "a b", "*", `'"$(x)\`, "\xff\n", "-n", ":"}
	words := escape(append([]string{"printf", `%s\0`}, args...))
	if slices.Contains(words, ":") {
		t.Errorf("srun would split %q", words)
	}
	for _, shell := range []string{"sh", "bash"} {
		if _, err := exec.LookPath(shell); err != nil {
			continue
		}
		out, err := exec.Command(shell, append([]string{"-c", prelude, "sh", "name", "/", "false", "MARK"}, words...)...).Output()
		_, printed, _ := strings.Cut(string(out), "\n") // the report comes first
		if err != nil || printed != strings.Join(args, "\x00")+"\x00" {
			t.Errorf("%s printed %q: %v", shell, out, err)
		}
	}
}
