package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"tasks/taskfs/textutil"
	"tasks/tools/pty"
)

// seat is a terminal at which a client is attached to a shell line.
type seat struct {
	r      *runner
	master *os.File
	buf    []byte
	turns  int // how often the line has been run
}

func attach(r *runner, t tool, args ...string) *seat {
	if r.stopped() {
		return &seat{r: r}
	}
	cmd := t.command(r.ctx, args...)
	cmd.Env = append(cmd.Env, "TERM=xterm-256color")
	master, err := pty.Start(cmd, 120, 40)
	r.check(err)
	s := &seat{r: r, master: master, buf: make([]byte, 64<<10)}
	if err == nil {
		r.onTidy(func() { // either fails only because it is dead
			_ = cmd.Process.Kill()
			_ = cmd.Wait()
			master.Close()
		})
	}
	s.exchange("", "seated-0.")
	return s
}

// exchange types keys, and times how long it takes for some text to be shown.
func (s *seat) exchange(keys, shown string) time.Duration {
	if s.r.stopped() {
		return 0
	}
	start := time.Now()
	_, err := s.master.WriteString(keys)
	for kept := 0; err == nil; {
		var n int
		n, err = s.master.Read(s.buf[kept:])
		got := s.buf[:kept+n]
		if bytes.Contains(got, []byte(shown)) {
			return time.Since(start)
		}
		kept = copy(s.buf, got[max(len(got)-len(shown), 0):])
	}
	s.r.check(errors.Join(errors.New("an attached client ended"), err))
	return 0
}

// enter times one run of the line. Each ends in a word of its own, since tmux may draw an old one again.
func (s *seat) enter() time.Duration {
	s.turns++
	return s.exchange("\r", fmt.Sprintf("seated-%d.", s.turns))
}

// echo is the median time for a keystroke to come back.
func (s *seat) echo() time.Duration {
	times := make([]time.Duration, 51)
	for i := range times {
		time.Sleep(time.Millisecond)
		times[i] = s.exchange("@", "@")
	}
	s.enter()
	slices.Sort(times)
	return times[len(times)/2]
}

func terminalGroup(r *runner, bin string) []row {
	if lacks(r, bin, "attach") {
		return nil
	}
	root := newRoot(r, bin)
	hasTmux := installed("tmux", "apt-get install tmux")
	// both runs a line at each Enter. A clear screen makes sure that the last word is sent anew.
	both := func(line string) (ours, theirs *seat) {
		loop := `n=0; echo seated-$n.; while read -r _; do printf '\033[H\033[2J'; ` + line + `; n=$((n+1)); echo seated-$n.; done`
		ours = attach(r, root, bin, "run", "-wit", "-c", loop)
		if !hasTmux {
			return ours, nil
		}
		tmux := []string{"tmux", "-S", filepath.Join(r.scratch(), "socket"), "-f", "/dev/null"}
		r.cleanUpWith(tool{}, append(tmux, "kill-server")...)
		return ours, attach(r, tool{env: []string{"TMUX="}}, append(tmux, "set", "-g", "status", "off", ";", "new-session", loop)...)
	}
	ours, theirs := both("sleep 0.05")
	rows := []row{timed("a keystroke's echo, attached", 11, ours.echo, when(hasTmux, "tmux", theirs.echo))}

	megabytes := scaled(100)
	for _, text := range []struct{ name, line string }{
		{"plain", strings.Repeat("x", 99)},
		{"coloured", "\x1b[32mok\x1b[m 漢字 \x1b[1m" + strings.Repeat("x", 22) + "\x1b[m"},
	} {
		file := linesFile(r, megabytes*1_000_000/(len(text.line)+1), text.line)
		ours, theirs := both("cat " + textutil.SingleQuote(file))
		work := fmt.Sprintf("%d MB of %s output, attached", megabytes, text.name)
		rows = append(rows, timed(work, 3, ours.enter, when(hasTmux, "tmux", theirs.enter)))
	}
	return rows
}
