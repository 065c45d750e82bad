package model

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"tasks/tools/e2e/harness"
)

// Each sandbox is a user and a mount namespace, with a mount of its own under placesDir.
const (
	placesDir   = "places"
	markSandbox = `mkdir -p "$0" && mount -t tmpfs none "$0" && : >"$0/here" && exec "$@"`
)

// surroundings is what a process sees of its context.
type surroundings struct {
	Sandbox  string // the name of its mount, or empty
	Nice     int
	Files    uint64 // the hard limit on open files, which only a privileged process can raise
	FileSize uint64 // the soft limit on a file's size, which any can
}

func lookAround() surroundings {
	var files, fileSize unix.Rlimit
	must(unix.Getrlimit(unix.RLIMIT_NOFILE, &files))
	must(unix.Getrlimit(unix.RLIMIT_FSIZE, &fileSize))
	priority, err := unix.Getpriority(unix.PRIO_PROCESS, 0)
	must(err)
	s := surroundings{Nice: 20 - priority, Files: files.Max, FileSize: fileSize.Cur}
	marks, err := filepath.Glob(placesDir + "/*/here")
	must(err)
	for _, mark := range marks {
		s.Sandbox += filepath.Base(filepath.Dir(mark))
	}
	return s
}

func (s surroundings) String() string {
	encoded, err := json.Marshal(s)
	must(err)
	return string(encoded)
}

// submitter is a context that commands are run from.
type submitter struct {
	surroundings
	prefix   []string // a command that enters the context, and becomes its arguments
	fleeting bool     // its sandbox is made for each command, and lasts only while something runs in it
}

func (s *submitter) command(ctx context.Context, w *harness.World, args ...string) *exec.Cmd {
	line := slices.Concat(s.prefix, args)
	cmd := exec.CommandContext(ctx, line[0], line[1:]...)
	cmd.Dir, cmd.Env = w.Dir, w.Env
	return cmd
}

// inFleetingSandbox is s, which must be on the host, in a new sandbox.
func (s *submitter) inFleetingSandbox(name string) *submitter {
	inside := &submitter{surroundings: s.surroundings, prefix: slices.Concat(s.prefix, newSandbox(name)), fleeting: true}
	inside.Sandbox = name
	return inside
}

func newSandbox(name string) []string {
	return []string{"unshare", "--map-root-user", "--mount", "sh", "-c", markSandbox, placesDir + "/" + name}
}

func limited(nice, files, fileBlocks int) []string {
	return []string{"nice", "-n", decimal(nice), "sh", "-c", fmt.Sprintf(`ulimit -n %d && ulimit -S -f %d && exec "$@"`, files, fileBlocks), "sh"}
}

// cast is the contexts that last for the whole test.
type cast struct {
	onHost, sandboxed []*submitter
}

func (c cast) all() []*submitter { return slices.Concat(c.onHost, c.sandboxed) }

func newCast(t *testing.T, w *harness.World) cast {
	add := func(to *[]*submitter, prefix ...[]string) {
		s := &submitter{prefix: slices.Concat(prefix...)}
		probe := harness.Finish(s.command(t.Context(), w, self(), probeRole))
		if err := json.Unmarshal([]byte(probe.Stdout), &s.surroundings); err != nil {
			t.Fatalf("cannot enter %q: %+v", s.prefix, probe)
		}
		*to = append(*to, s)
	}
	var c cast
	add(&c.onHost)
	add(&c.onHost, limited(1, 200, 1<<22))
	add(&c.onHost, limited(2, 300, 1<<21))
	if !*sandboxes || !harness.CanSandbox() {
		t.Log("no submitter has namespaces of its own")
		return c
	}
	enter := keepSandbox(t, w, "lasting")
	add(&c.sandboxed, enter)
	add(&c.sandboxed, enter, limited(1, 250, 1<<23))
	return c
}

// keepSandbox makes a sandbox that lasts until the test ends, and returns the way in.
func keepSandbox(t *testing.T, w *harness.World, name string) []string {
	line := append(newSandbox(name), "sh", "-c", "echo; exec cat") // it ends with its stdin, so with this process
	keeper := exec.Command(line[0], line[1:]...)
	keeper.Dir, keeper.Stderr = w.Dir, os.Stderr
	stdin, err := keeper.StdinPipe()
	must(err)
	stdout, err := keeper.StdoutPipe()
	must(err)
	must(keeper.Start())
	t.Cleanup(func() {
		must(stdin.Close())
		must(keeper.Wait())
	})
	if _, err := stdout.Read(make([]byte, 1)); err != nil {
		t.Fatalf("cannot make a sandbox: %v", err)
	}
	return []string{"nsenter", "--target", decimal(keeper.Process.Pid), "--user", "--mount", "--preserve-credentials", "--wd"}
}

// checkContexts holds where each attempt and hook ran against where the task came from.
func (m *model) checkContexts(j *job) {
	for _, line := range m.trace(j)["context"] {
		var got surroundings
		must(json.NewDecoder(strings.NewReader(line)).Decode(&got))
		if !m.mayRunIn(j, got) {
			m.fail(j, "it was submitted from %v, and ran in %v", j.from.surroundings, got)
		}
		m.total.contexts++
	}
}

func (m *model) mayRunIn(j *job, got surroundings) bool {
	want := j.from.surroundings
	if got == want {
		return true
	}
	if m.calm {
		return false
	}
	// A kill may have taken its context. Whoever stands in can give it no more than it has itself.
	adopted := j.adopted && got.Sandbox == ""
	return (got.Sandbox == want.Sandbox || adopted) && got.FileSize == want.FileSize && got.Nice >= want.Nice && got.Files <= want.Files
}
