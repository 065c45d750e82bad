package crash

import (
	"bufio"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"tasks/exec/proc"
	"tasks/taskfs/task"
	"tasks/tools/e2e/harness"
)

// point is the nth time in a story that processes of one verb do one thing to one file.
// Unlike a position in the trace, that stays put when processes overtake each other.
type point struct {
	verb, action, file string
	nth                int
}

// String has no comma: it ends up in a path, which the race detector's options would split.
func (p point) String() string {
	return fmt.Sprintf("%s_%s_%s_%d", p.verb, p.action, strings.ReplaceAll(p.file, "/", ":"), p.nth)
}

func (p point) isSync() bool { return p.action == "sync" || p.action == "syncfs" }

// mishap is what happens at a point: a kill, or an error for that many calls of the process.
type mishap struct {
	name  string
	errno syscall.Errno
	calls int
}

var (
	kill   = mishap{name: "kill"}
	oneEIO = mishap{"EIO", syscall.EIO, 1}
)

// mishapsAt lists what may befall the nth point of a story. A run of errors also fails whatever is
// done about the first. One EIO is for the syncs and the journal, where it matters most.
func mishapsAt(p point, nth int) []mishap {
	failures := []mishap{{"ENOSPC", syscall.ENOSPC, 1}, {"EIOx4", syscall.EIO, 4}}
	switch {
	case p.isSync() || p.file == "journal":
		return append(failures, kill, oneEIO)
	case *alternate:
		return []mishap{failures[nth%len(failures)], kill}
	}
	return append(failures, kill)
}

type fault struct {
	point
	mishap
}

func (f fault) String() string { return f.point.String() + "_" + f.name }

// referee is the other end of package crash.
type referee struct {
	root  string
	fault fault

	mu       sync.Mutex
	boot     string
	armed    bool
	trace    []point
	counts   map[point]int
	victim   task.Process // where the fault struck
	failures int          // how many more of the victim's calls fail
	launches int          // how many commands supervisors were about to start
	// witness, if set, sees each call that goes ahead, while its process waits.
	witness func(action, path string)
	// noRoom, if set, picks the calls that fail as on a full disk.
	noRoom func(action, path string) bool
	// hold, if set, picks a call to leave unanswered. Its connection is sent on held.
	hold func(verb, action, path string) bool
	held chan net.Conn
}

func newReferee(t *testing.T, w *harness.World, f fault) (r *referee, dismiss func()) {
	dir, err := os.MkdirTemp("", "referee") // the path of a socket must be short
	must(t, err)
	listener, err := net.Listen("unix", filepath.Join(dir, "socket"))
	must(t, err)
	w.Env = append(w.Env, "TASKS_REFEREE="+listener.Addr().String())
	r = &referee{root: w.Root, fault: f, boot: "first-boot", counts: map[point]int{}, held: make(chan net.Conn, 1)}
	var serving sync.WaitGroup
	serving.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			var pid int
			var verb, action, path string
			_, err = fmt.Fscanf(bufio.NewReader(conn), "%d %s %s %q\n", &pid, &verb, &action, &path)
			if err == nil && r.holds(verb, action, path) {
				r.held <- conn
				continue
			}
			if err == nil {
				_, _ = conn.Write([]byte(r.rule(pid, verb, action, path)))
			}
			_ = conn.Close()
		}
	})
	return r, sync.OnceFunc(func() {
		_ = listener.Close()
		serving.Wait()
		_ = os.RemoveAll(dir)
	})
}

func (r *referee) holds(verb, action, path string) (holds bool) {
	r.locked(func() {
		holds = r.hold != nil && r.hold(verb, action, path)
		if holds {
			r.hold = nil
		}
	})
	return holds
}

var randomName = regexp.MustCompile(`[0-9a-f]{12,}`)

func (r *referee) rule(pid int, verb, action, path string) (answer string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if action == "boot" {
		return r.boot
	}
	if action == "spawn" && filepath.Base(path) == "sh" {
		r.launches++
	}
	if r.armed && r.reach(verb, action, path) == r.fault.point {
		r.victim, _ = proc.Identify(pid)
		r.failures = r.fault.calls
		if r.fault.mishap == kill {
			_ = proc.Signal(r.victim, syscall.SIGKILL)
			harness.Eventually(func() bool { return !proc.Alive(r.victim) })
			return ""
		}
	}
	if pid == r.victim.PID && r.failures > 0 {
		r.failures--
		return strconv.Itoa(int(r.fault.errno))
	}
	if r.noRoom != nil && r.noRoom(action, path) {
		return strconv.Itoa(int(syscall.ENOSPC))
	}
	if r.witness != nil {
		r.witness(action, path)
	}
	return ""
}

func (r *referee) reach(verb, action, path string) point {
	file, err := filepath.Rel(r.root, path)
	if err != nil || action == "spawn" {
		file = filepath.Base(path)
	}
	p := point{verb: verb, action: action, file: randomName.ReplaceAllString(file, "X")}
	r.counts[p]++
	p.nth = r.counts[p]
	r.trace = append(r.trace, p)
	return p
}

// locked runs f between two rulings.
func (r *referee) locked(f func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	f()
}

// struck returns the process that met the fault, if one has.
func (r *referee) struck() (victim task.Process, struck bool) {
	r.locked(func() { victim = r.victim })
	return victim, victim.PID != 0
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
