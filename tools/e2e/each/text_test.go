package each

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"tasks/tools/e2e/harness"
)

// hostileItems would each make the file "ran", or come out changed, if a shell ever read it.
func (d dice) hostileItems(count int) []string {
	items := []string{""}
	for len(items) < count {
		items = append(items, d.join(6,
			"'", `"`, "`", `\`, "$", " ", "\t", "\n", "\r", ";", "&", "|", "(", ")", "#", "*", "?", "~", "!", "-", "=", "2", ",", "{}", "{a,b}",
			"$(touch ran)", "`touch ran`", ";touch ran;", "\ntouch ran\n", ">ran", "x[$(touch ran)]", "$HOME", "x", "\x01", "\x7f", "\x81", "\xff", "é",
		))
	}
	return items
}

// A spelling is a word in a shell line, and the text that it must give, with ITEM for the item.
type spelling struct{ word, text string }

func (d dice) spelling() spelling {
	pieces := []spelling{
		{"{}", "ITEM"}, {"{1}", "ITEM"}, {`"{}"`, "ITEM"}, {"'{}'", "ITEM"}, {`"a {} b"`, "a ITEM b"}, {"'a {} b'", "a ITEM b"},
		{`"'{}'"`, "'ITEM'"}, {`'"{}"'`, `"ITEM"`}, {`"$v{}"`, "valueITEM"}, {"$v{}", "valueITEM"}, {`"\\{}"`, `\ITEM`}, {`\\{}`, `\ITEM`},
		{`'\{}'`, `\ITEM`}, {`'${}'`, "$ITEM"}, {`"\"{}\""`, `"ITEM"`}, {`"$(printf %s {}.)"`, "ITEM."}, {`"$(printf %s "{}.")"`, "ITEM."},
		{"\"a\\\n{}\"", "aITEM"}, {`\'`, "'"}, {`\{}`, "{}"}, {`"${v}"`, "value"}, {"-", "-"},
	}
	joined := pieces[d.IntN(6)]
	for range d.IntN(4) {
		next := pieces[d.IntN(len(pieces))]
		joined = spelling{joined.word + next.word, joined.text + next.text}
	}
	return joined
}

// statement prints the text of the word WORD, and a NUL.
func (d dice) statement(bash bool) string {
	statements := []string{
		"show WORD", "show WORD # {} '\n:", "w=WORD; show \"$w\"", "for w in WORD; do show \"$w\"; done", "{ show WORD; } | cat",
		"if [ WORD = WORD ]; then show WORD; fi", "case WORD in WORD) show WORD;; esac", "f() { (show WORD); }; f", "export w=WORD; show \"$w\"",
		"w=WORD show WORD", "cat <<E >/dev/null\n'\nE\nshow WORD",
	}
	if bash {
		statements = append(statements, `a=(WORD); show "${a[0]}"`, "[[ WORD == WORD ]] && show WORD", "cat <(show WORD)")
	}
	return d.pick(statements...)
}

func expectText(t *testing.T, w *harness.World, items []string, texts []string, args ...string) {
	t.Helper()
	got := withInput(t, w, strings.Join(items, "\x00")+"\x00", append([]string{"each", "-0", "-k"}, args...)...)
	var want strings.Builder
	for _, item := range items {
		for _, text := range texts {
			want.WriteString(strings.ReplaceAll(text, "ITEM", item) + "\x00")
		}
	}
	if got.Code != 0 || got.Stdout != want.String() {
		t.Errorf("%q: exit code %d\n%s\n got %.2000q\nwant %.2000q", args, got.Code, got.Stderr, got.Stdout, want.String())
	}
	if _, err := os.Stat(filepath.Join(w.Dir, "ran")); err == nil {
		t.Fatalf("%q ran one of %q", args, items)
	}
}

func TestItemsStayTextInAShellLine(t *testing.T) {
	for _, shell := range []string{"sh", "bash"} {
		t.Run(shell, func(t *testing.T) {
			path, err := exec.LookPath(shell)
			if err != nil {
				t.Skip(err)
			}
			t.Parallel()
			w, d := harness.NewWorld(t), newDice()
			w.Tasks(t, "config", "shell", path)
			for range 6 {
				line, texts := `v=value; show() { printf '%s\0' "$@"; }`, []string{}
				for range 12 {
					s := d.spelling()
					line += "\n" + strings.ReplaceAll(d.statement(shell == "bash"), "WORD", s.word)
					texts = append(texts, s.text)
				}
				expectText(t, w, d.hostileItems(20), texts, "-c", line)
			}
		})
	}
}

func TestItemsStayTextElsewhere(t *testing.T) {
	t.Parallel()
	w, items := harness.NewWorld(t), newDice().hostileItems(25)
	expectText(t, w, items, []string{"ITEM", "<ITEM ITEM>"}, "--", "printf", `%s\0`, "{}", "<{} {1}>")
	expectText(t, w, items, []string{"ITEM"}, "-c", `printf '%s\0'`)
	expectText(t, w, items, []string{"ITEM"}, "-e", "IT={}", "-c", `printf '%s\0' "$IT"`)
	expectText(t, w, items, []string{"ITEM", "ITEM"}, "--", "env", "sh", "-ec", `printf '%s\0' "{}" "$1"`, "sh", "{}")
}

func TestEveryScriptOfACommandIsFound(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t)
	for _, before := range []string{"sh -c -", "sh -c --", "bash -oo errexit nounset -c", "rbash -c", "find . -exec sh -c : ; -exec sh -c"} {
		got := w.Try(slices.Concat([]string{"each", "--field", "items.0.command.@reverse.0", "--dry-run", "--"}, strings.Fields(before), []string{"echo {}", ":::", "a;b"})...)
		if got.Stdout != "echo 'a;b'\n" {
			t.Errorf("%s: %+v", before, got)
		}
	}
}

func TestPlacesThatEvaluateAreRefused(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t)
	var commands [][]string
	for _, line := range []string{
		"{}", "./{} x", "true && {}", "x=1 {}", "command -p {}", "exec {}", "$(echo {})", "time {}",
		"eval echo {}", `\eval "echo {}"`, "builtin eval {}", "trap 'rm {}' EXIT", "alias a={}", "read {}", "unset {}", "let x={}",
		"echo $(({} + 1))", "(( {} ))", "echo $(($(echo {})))", "[[ {} -eq 1 ]]", "[[ -v {} ]]", "[ -v {} ]", "test {1} {1}",
		"a[{}]=1", "a=([{}]=1)", "declare -i n={}", "export {}", "RANDOM={}", "printf -v {} x", "printf {} x",
		"echo ${x:-{}}", "echo ${x:{}}", "echo `echo {}`", "echo $'{}'", `echo $"{}"`, "echo >&{}", "ls @({})",
		"cat <<E\n{}\nE", "cat <<'E'\n{}\nE", "sh -c 'echo {}'", "sudo bash -eo pipefail -c {}", "echo '{}", "echo ${}",
		"echo x;", "echo x # no room", "f{}() { :; }",
		"printf -v x {} y", "printf -v{} x", "printf -v x -v {} y", "[ -{1} {1} ]", "for OPTIND in {}; do :; done",
		"exec -a name {}", "time -- {}", `$SHELL -c "echo {}"`, `"${BASH}" -c 'echo {}'`, "sh -c : sh -c 'echo {}'",
		"echo $\\\n{}", "echo \\\r\n {}", "x=1\recho {}",
		"$empty {}", "$(true) $empty {}", `"$@" {}`, `"${a[@]}" {}`, "${x:-} {}", "${x-cat} {}", "exec $empty {}", "$sudo eval echo {}",
		". {}", "source -- envs/{}.sh", "command . {}", ". <(echo {})", "bash <(echo {})",
		`bash <<< "{}"`, "echo {} | sh", "echo {} | cat | sudo -u me bash -es x", "sh < <(echo {})", ". /dev/stdin <<< {}", "{ sh; } <<< {}", "echo {} | $SHELL",
		"echo {} | timeout 5 sh", "echo {} | nice bash", "echo {} | nohup sh", "echo {} | sudo env A=1 sh", "echo {} | sudo -u ash bash",
		"echo {} | any-wrapper -x 1 sh -s a", "timeout 5 sh <<< {}", "timeout 5 bash <(echo {})", "echo {} > >(nice sh)", "echo {} | sh /proc/self/fd/0",
		"bin/test sh -c 'echo {}'", "echo {} | ./which sh",
		"BASH_ENV={} x", "PS1={} x", "env BASH_ENV={} x", "nice env -u A B=1 ENV={} x", "BASH_CMDS[x]={}",
		"a=(); declare a={}", "f() { local a={}; }", "declare -i n; n={}", "typeset -n r; for r in {}; do :; done",
		`n={}; [[ "$n" -gt 1 ]]`, "for i in {}; do (( i > 1 )); done", "x={}; echo $((x))", "x={}; echo ${!x}", `x={}; let "y=x+1"`,
		"x={}; let 'y = x + 1'", "x={}; echo ${!x[0]}", "y=$(x={}; echo $((x)))",
		"x={}; echo ${a[x]}", "x={}; a[$x]=1", "x={}; a=([x]=1)", "x={}; echo ${y:1:x}", "export x={}; for ((i = 0; i < x; i++)); do :; done",
	} {
		commands = append(commands, []string{"-c", line})
	}
	commands = append(commands,
		[]string{"--", "{}"}, []string{"--", "sh", "-c", "{}"}, []string{"--", "sh", "-c"}, []string{"--", "fish", "-c", "echo {}"},
		[]string{"-e", "{}=1", "--", "true"}, []string{"-e", "BASH_ENV={}", "--", "true"}, []string{"-e", "ENV=a/{.}", "--", "true"},
		[]string{"-e", "BASH_FUNC_f%%=() { {}; }", "--", "true"}, []string{"--", "/usr/bin/env", "-i", "BASH_ENV={}", "true"})
	for _, misread := range []string{"echo &>log {}", "[[ -f {} || {} ]]", `echo $'\'' {}`} {
		commands = append(commands, []string{"--", "sh", "-c", misread})
	}
	for _, command := range commands {
		if got := w.Try(slices.Concat([]string{"each"}, command, []string{":::", "x"})...); got.Code != 64 {
			t.Errorf("%q: %+v", command, got)
		}
	}
	if _, err := os.Stat(w.Root); err == nil {
		t.Error("a task was made")
	}
}

func TestOrdinaryLinesAreNotRefused(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t)
	commands := [][]string{{"--", "bash", "{}"}, {"--", "env", "A=1", "make", "ENV={}"}, {"-e", "ENV=test{#}", "-e", "SECONDS={}", "--", "true"}}
	for _, line := range []string{
		"$CC $CFLAGS -c {}", `"$EDITOR" {}`, "${EDITOR:-vi} {}", "${EDITOR:?} {}", "$HOME/bin/x {}", "$sudo rm {}",
		". ./env && x {}", ". ./lib.sh {}", "bash {}", "sh -e <{}", "bash x.sh <(cat {})",
		"echo {} | grep bash", "echo {} | sh x.sh", "echo {} | bash -c 'wc -c'", "wc <<< {}", "sh <x.sh >{}", "cat x.sh | sh >{}",
		"echo {} | timeout 5 sh x.sh", "echo {} | nice sh -c 'wc -c' sh", "echo {} | jq .", "grep bash -c {}", "/bin/grep bash -c {}", "echo {} > >(wc)", ". ./lib.sh bash {}",
		"make ENV={}", "env A={} x", "export A={}", "declare -i n; f={}", "declare -a a; a+=({})",
		`n={}; [ "$n" -gt 1 ]`, "f={}; echo $((${#f} + ff)) ${f:1}", `f={}; echo $(($(wc -l <"$f") + 1))`, "a=({}); echo ${!a[@]} ${a[0]}",
		"n=$(wc -l <{}); echo $((n + 1))", "for n in $(cat {}); do (( n > 0 )); done",
	} {
		commands = append(commands, []string{"-c", line})
	}
	for _, command := range commands {
		if got := w.Try(slices.Concat([]string{"each", "--dry-run"}, command, []string{":::", "x"})...); got.Code != 0 {
			t.Errorf("%q: %+v", command, got)
		}
	}
}

// Whatever stands before a placeholder, either the line is refused or bash runs no item.
func TestNoCommandThatIsAcceptedRunsAnItem(t *testing.T) {
	bash, err := exec.LookPath("bash")
	if err != nil {
		t.Skip(err)
	}
	t.Parallel()
	w, d := harness.NewWorld(t), newDice()
	w.Tasks(t, "config", "shell", bash)
	if err := os.WriteFile(filepath.Join(w.Dir, "script"), []byte("#!/bin/sh\n: >ran\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	items := []string{"./script", ">ran", "$(>ran)", "($(>ran))", "x[$(>ran)]"}
	slots := map[string][]string{
		"WRAPPER": {"", "", "$none", `"$none"`, `"$@"`, "$(:)", "${none:-}", "${none:-echo}", "command", "builtin"},
		"READER":  {"cat", "bash", "sh -s", "env sh", "nice sh", "env env A=1 sh", "sh -c :", ". /dev/stdin"},
		"NAME":    {"A", "BASH_ENV"},
	}
	accepted := 0
	for range 40 {
		line := d.pick("", "", "a=(); ", "declare -i a; ", "declare -n a; ") + d.pick(
			"WRAPPER WRAPPER {}", "WRAPPER echo {}", "WRAPPER . {}", "WRAPPER source /dev/null {}", "WRAPPER eval : {}",
			"WRAPPER READER <<< {}", "WRAPPER echo {} | WRAPPER READER", "WRAPPER READER < <(echo {})",
			"a={}", "for a in {}; do :; done", "WRAPPER declare a={}", "export a={}", "readonly a={}",
			"NAME={} bash -c :", "WRAPPER env NAME={} bash -c :",
		)
		line = regexp.MustCompile("WRAPPER|READER|NAME").ReplaceAllStringFunc(line, func(slot string) string { return d.pick(slots[slot]...) })
		if got := w.Try(slices.Concat([]string{"each", "-c", line, ":::"}, items)...); got.Code != 64 {
			accepted++
		}
		if _, err := os.Stat(filepath.Join(w.Dir, "ran")); err == nil {
			t.Fatalf("%s ran one of %q", line, items)
		}
	}
	if accepted == 0 {
		t.Error("every line was refused")
	}
}
