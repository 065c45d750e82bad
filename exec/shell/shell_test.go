package shell

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// module is a function as bash exports it.
const module = `BASH_FUNC_module%%=() { export LOADED=$2; }`

var bashLines = []string{
	`sh -c 'echo out; echo err >&2; exit 3' &> log; echo $?; cat log`,
	`sh -c 'echo err >&2' &>> log; wait; cat log`,
	`ls missing >& log; wc -l < log`,
	`echo a >& f; cat f`,
	`LOG=log; echo a >& "$LOG"; cat log`,
	`echo 42 > pid; echo "$(<pid)"`,
	`sh -c 'echo err >&2' |& tr a-z A-Z`,
	`source ./env; echo "$RATE"`,
	`cd . && source env && echo "$RATE"`,
	`command source ./env; echo "$RATE"`,
	`eval "source ./env"; echo "$RATE"`,
	`. ./args one`,
	`module load cuda; echo "$LOADED"`,
	`echo $(module load x; echo "$LOADED")`,
	`bash -c 'module load x; echo $LOADED'`,
	`for seed in {1..3}; do echo "$seed"; done`,
	`echo run.{out,err}`,
	`mkdir -p out/{a,b} && ls out`,
	`for ((i = 0; i < 2; i++)); do echo $i; done`,
	`[[ -f env ]] && echo found`,
	`[ "$HOME" == "$HOME" ] && echo same`,
	`(( 3 > 2 )) && echo more`,
	`let n=2*3; echo $n`,
	`echo $((2 ** 10))`,
	`i=1; echo $((i++)) $i`,
	`n=08; echo $((10#$n))`,
	`echo $[1+2]`,
	`echo $((RANDOM < 32768 && RANDOM + RANDOM + RANDOM > 0))`,
	`test -n "$RANDOM" && echo random`,
	`echo "$UID"`,
	`rates=(0.1 0.2); echo "${rates[1]}"`,
	`flags=-a; flags+=" -b"; echo "$flags"`,
	`f=in.fastq; echo "${f/fastq/bam}"`,
	`f=sample; echo ${f:0:3} ${f^^}`,
	`name=HOME; echo ${!name}`,
	`read -r a b <<< "x y"; echo $b`,
	`diff <(echo a) <(echo a) && echo same`,
	`echo a,b | cut -d, -f1- --output-delimiter=$'\t' 2>/dev/null; echo $'a\tb'`,
	`set -euo pipefail; false | true; echo missed`,
	`set -e -o pipefail; false | true; echo missed`,
	`false | true; echo "${PIPESTATUS[0]}"`,
	`echo -e 'a\tb'`,
	`printf '%q\n' 'a b'`,
	`printf -v n %03d 7; echo $n`,
	`pushd / > /dev/null && pwd`,
	`shopt -s nullglob; echo *.none`,
	`declare -i n=1+1; echo $n`,
	`f() { echo f; }; export -f f; bash -c f`,
	`function go { echo went; }; go`,
	`run-one() { echo one; }; run-one`,
	`mapfile -t lines < env; echo "$lines"`,
	`echo a:b | { read -d : x; echo $x; }`,
	`trap 'echo trapped' ERR; false`,
	`trap 'echo bye' SIGTERM EXIT`,
	`exec 200> lock; echo held >&200; cat lock`,
	`true & wait -n; echo $?`,
	`{ time true | true; } 2>&1 | grep -c real`,
	`case a in a) echo 1 ;& b) echo 2 ;; esac`,
}

var posixLines = []string{
	`echo "$0" | grep -c sh`,
	`sh -c 'exit 3' > log 2>&1`,
	`. ./env; echo "$RATE"`,
	`cd / && RATE=3 sh -c 'echo $RATE'`,
	`echo 'a\tb'`,
	`echo -n a; echo b -e`,
	`echo 'source x &> y' "[[ {1..3} ]]" \{a,b\}`,
	`echo source module # source x &> y`,
	`find . -name env -exec echo {} \;`,
	`awk '{print $1, $2}' env`,
	`echo a & wait; echo b >&2`,
	`echo 42 > pid; echo "$(cat <pid)"`,
	`for i in 1 2 $(seq 3 4); do echo $((i * 2)); done`,
	`f=a/b.txt; echo "${f%.txt}" ${f##*/} ${#f} ${none:-x}`,
	`[ -f env ] && test a = a && echo yes`,
	`set -eu; export A=1 B; readonly C=2; echo $A$C`,
	`set -- pipefail -E; echo $1`,
	`f() { local x=1; echo $x; }; f`,
	`source() { echo mine; }; source x`,
	`UID=7; echo $UID`,
	`while read -r line; do echo "$line"; done < env`,
	`printf '%s 100%%q\n' a`,
	`trap 'echo bye' EXIT INT`,
	`( (echo a; echo b) | wc -l )`,
	`((echo a; echo b) | wc -l)`,
	"cat <<EOF\nsource {1..3} &> x\nEOF",
	`exec 3> log; echo a >&3; exec 3>&-; cat log`,
	`echo 'unclosed`,
	`no-such-program --lr 0.1`,
}

func environment() []string { return []string{"PATH=" + os.Getenv("PATH"), "HOME=/", module} }

// outcome runs a line in a fresh directory, and returns its exit code and its stdout.
func outcome(t *testing.T, shell, line string) string {
	cmd := exec.Command(shell, "-c", line)
	cmd.Dir = t.TempDir()
	cmd.Env = environment()
	for name, text := range map[string]string{"env": "RATE=0.5\n", "args": "echo $1\n"} {
		if err := os.WriteFile(filepath.Join(cmd.Dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	out, err := cmd.Output()
	if err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	return fmt.Sprintf("%d %q", cmd.ProcessState.ExitCode(), out)
}

func TestLinesThatNeedBash(t *testing.T) {
	bash := Find("bash", environment())
	if bash == "" {
		t.Skip("there is no bash")
	}
	for _, line := range bashLines {
		choice := NewChooser("").Choose(line, environment())
		if choice.Program != bash || len(choice.Notes) > 0 {
			t.Errorf("%s: got %+v, want %s", line, choice, bash)
		}
	}
}

// The table is checked against the shells themselves. Debian's dash has no more than POSIX asks.
func TestTableAgreesWithTheShells(t *testing.T) {
	bash, dash := Find("bash", environment()), Find("dash", environment())
	if bash == "" || dash == "" {
		t.Skip("it needs bash and dash")
	}
	misread := 0
	for _, line := range bashLines {
		got := outcome(t, NewChooser("").Choose(line, environment()).Program, line)
		if want := outcome(t, bash, line); got != want {
			t.Errorf("%s: got %s, and bash gives %s", line, got, want)
		}
		if got != outcome(t, dash, line) {
			misread++
		}
	}
	if misread < len(bashLines)*9/10 { // dash learns a few of them over the years
		t.Errorf("dash gets only %d of the %d lines wrong, so the others do not need bash", misread, len(bashLines))
	}
	for _, line := range posixLines {
		got := outcome(t, NewChooser("").Choose(line, environment()).Program, line)
		if want := outcome(t, "/bin/sh", line); got != want {
			t.Errorf("%s: got %s, and /bin/sh gives %s", line, got, want)
		}
	}
}

func TestPlainLines(t *testing.T) {
	for _, line := range posixLines {
		if choice := NewChooser("").Choose(line, environment()); choice.Program != "/bin/sh" || len(choice.Notes) > 0 {
			t.Errorf("%s: got %+v", line, choice)
		}
	}
}

func TestWhatDependsOnTheMachine(t *testing.T) {
	for _, c := range []struct {
		line, env string
		hasTime   bool
		want      string
	}{
		{line: "time make", want: "time"},
		{line: "time -v make", hasTime: true},
		{line: "time source env", hasTime: true, want: "source"},
		{line: "module load x"},
		{line: "module load x", env: "BASH_FUNC_module()=() { :; }", want: "module"},
		{line: "bash job.sh"},
		{line: "echo $HOSTNAME", want: "$HOSTNAME"},
		{line: "echo $HOSTNAME", env: "HOSTNAME=box"},
		{line: "echo > /dev/tcp/127.0.0.1/$PORT", want: "/dev/tcp"},
	} {
		j := judge{env: []string{c.env}, hasProgram: func(string) bool { return c.hasTime }}
		if got := j.line(c.line); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestFalseSpaces(t *testing.T) {
	for line, want := range map[string]string{
		"python3\u00a0train.py":        "a no-break space (U+00A0)",
		"make -j\u202f4":               "a no-break space (U+202F)",
		"ls\u200b":                     "a zero-width space (U+200B)",
		"if\u3000true; then :; fi":     "a Unicode space (U+3000)",
		"echo 'a\u00a0b' \"c\u00a0d\"": "",
		"echo café # a\u00a0comment":   "",
	} {
		if got := falseSpace(line); got != want {
			t.Errorf("%q: got %q, want %q", line, got, want)
		}
	}
}

func TestDeepLines(t *testing.T) {
	for _, piece := range []string{"eval ", "(", "if "} {
		for _, size := range []int{maxLineBytes / 8, 64 * maxLineBytes} {
			line := strings.Repeat(piece, size/len(piece))
			if got := NewChooser("").Choose(line, environment()).Program; got != "/bin/sh" {
				t.Errorf("%d bytes of %q: got %s", size, piece, got)
			}
		}
	}
}

func FuzzChoose(f *testing.F) {
	for _, line := range append(bashLines, posixLines...) {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		if NewChooser("").Choose(line, environment()).Program == "" {
			t.Error("no shell was chosen")
		}
	})
}
