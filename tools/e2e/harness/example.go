package harness

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/rogpeppe/go-internal/testscript"

	"tasks/taskfs/task"
	"tasks/tools/manual/pages"
	"tasks/tools/pty"
)

func findBlock(ts *testscript.TestScript, name string) pages.Block {
	blocks, err := pages.Find(name)
	ts.Check(err)
	if len(blocks) != 1 {
		ts.Fatalf("%d blocks are named %s", len(blocks), name)
	}
	return blocks[0]
}

func exampleCmd(ts *testscript.TestScript, negated bool, args []string) {
	sh := Program("sh")
	switch block := findBlock(ts, args[0]); block.Language {
	case "sh":
		sh(ts, negated, []string{"-ec", block.Text})
	case "console":
		script, shown := splitSession(block.Text)
		sh(ts, negated, []string{"-ec", "exec 2>&1\n" + script})
		if got := ts.ReadFile("stdout"); strings.TrimSpace(got) != strings.TrimSpace(shown) {
			ts.Fatalf("the manual shows:\n%s", shown)
		}
	default:
		ts.Fatalf("a block of %q cannot be run; use example-file", block.Language)
	}
}

// splitSession parts what is typed after "$ " from what is printed.
func splitSession(session string) (typed, printed string) {
	for line := range strings.Lines(session) {
		if command, isTyped := strings.CutPrefix(line, "$ "); isTyped {
			typed += command
		} else {
			printed += line
		}
	}
	return typed, printed
}

func exampleFileCmd(ts *testscript.TestScript, args []string) {
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(findBlock(ts, args[0]).Text), 0o600))
}

const ctrlC = "\x03"

func exampleTypingCmd(ts *testscript.TestScript, args []string) {
	prompt := []byte(args[1])
	keys, err := strconv.Unquote(`"` + args[2] + `"`)
	ts.Check(err)
	script := "trap : INT\n" + findBlock(ts, args[0]).Text // like an interactive shell, it outlives a Ctrl-C
	// The shell leads the session, so its death at the timeout hangs up on the rest.
	ctx, cancel := WithTimeout(context.Background())
	defer cancel()
	sh := exec.CommandContext(ctx, "sh", "-ec", script)
	sh.Dir = ts.MkAbs(".")
	sh.Env = slices.Concat(ts.Value(worldKey{}).(*World).Env, []string{"TERM=xterm", "PATH=" + ts.Getenv("PATH")})
	terminal, err := pty.Start(sh, 80, 24)
	ts.Check(err)
	defer terminal.Close()

	var shown []byte
	for piece := make([]byte, 4096); ; {
		n, err := terminal.Read(piece)
		if err != nil { // on Linux, EIO stands for the end
			break
		}
		prompted := bytes.Contains(shown, prompt)
		shown = append(shown, piece[:n]...)
		if !prompted && bytes.Contains(shown, prompt) {
			_, err = terminal.WriteString(keys)
			ts.Check(err)
		}
	}
	_, err = ts.Stdout().Write(shown)
	ts.Check(err)
	err = sh.Wait()
	if !bytes.Contains(shown, prompt) {
		ts.Fatalf("it never showed %q, and ended with: %v", prompt, sh.ProcessState)
	}
	interrupted := keys == ctrlC && sh.ProcessState.ExitCode() == task.ExitSignalBase+int(syscall.SIGINT)
	if !interrupted {
		ts.Check(err)
	}
}
