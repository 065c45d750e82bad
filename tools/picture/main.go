// Picture runs some tasks in a root of its own, and prints the screen of tasks top as SVG.
//
//	go build . && go run ./tools/picture ./tasks >docs/top.svg
package main

import (
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"time"

	"github.com/charmbracelet/x/vt"

	"tasks/tools/pty"
)

const columns, rows = 100, 20

// scene is the tasks in the picture. The last is the newest, so top selects it.
const scene = `
echo 'echo "42 files, no problems"' >lint.sh
echo 'echo "relation users exists"; exit 1' >migrate.sh
echo 'echo "listening on :8080"; sleep 60' >serve.sh
echo 'echo "epoch 1, lr $1"; while :; do :; done' >train.sh
echo 'for t in parser lexer config cache router session upload; do echo "ok    $t"; sleep 0.2; done; sleep 60' >test.sh
tasks run --wait --name lint -- sh lint.sh
tasks run --wait --name migrate -- sh migrate.sh || true
tasks queue set gpu --slots 1
tasks run --name web -- sh serve.sh
tasks run --name train-1 --queue gpu --timeout 1m -- sh train.sh 0.1
tasks run --name train-2 --queue gpu --timeout 1m -- sh train.sh 0.01
tasks run --name test -- sh test.sh
`

// complete matches once the last line of output has come, and CPU time has been measured.
var complete = regexp.MustCompile(`(?s)\d%.*\nok +upload`)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: picture TASKS-BINARY")
	}
	if err := run(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func run(binary string) (err error) {
	binary, err = filepath.Abs(binary)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "picture")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	shell := func(script string) *exec.Cmd {
		cmd := exec.Command("sh", "-ec", `tasks() { "$0" "$@"; }; `+script, binary)
		cmd.Dir = dir
		cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "TERM=xterm-256color"}
		return cmd
	}
	defer func() {
		stopped := shell("tasks cancel --all").Run()
		err = errors.Join(err, stopped)
	}()
	if printed, err := shell(scene).CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, printed)
	}
	screen, err := capture(shell("tasks top"))
	if err != nil {
		return err
	}
	_, err = fmt.Print(svg(screen))
	return err
}

// capture runs top on a terminal until its screen is complete.
func capture(top *exec.Cmd) (*vt.Emulator, error) {
	terminal, err := pty.Start(top, columns, rows)
	if err != nil {
		return nil, err
	}
	defer terminal.Close()
	quit := func() { _, _ = terminal.WriteString("q") } // it fails only if top has gone
	defer time.AfterFunc(30*time.Second, quit).Stop()
	screen := vt.NewEmulator(columns, rows)
	go func() { _, _ = io.Copy(io.Discard, screen) }() // top needs no answers to its questions
	data := make([]byte, 64<<10)
	for !complete.MatchString(screen.String()) {
		n, err := terminal.Read(data)
		if err != nil {
			return nil, fmt.Errorf("top ended early: %w\n%s", err, screen)
		}
		if _, err := screen.Write(data[:n]); err != nil {
			return nil, err
		}
	}
	quit()
	_, _ = io.Copy(io.Discard, terminal) // a terminal's end is an error
	return screen, top.Wait()
}
