package model

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// The test binary is also the command of every task, and its hook. It writes what happens to it in a trace,
// and holds a flock on all that should be its alone: the kernel drops those only at its death.
const (
	workerRole = "worker"
	hookRole   = "hook"
	probeRole  = "probe" // prints its surroundings
	traceDir   = "trace"
)

// A worker reports a few events of type markEvent, in one of two ways.
const (
	markEvent  = "model.mark"
	byEnvelope = "envelope"
	byEmit     = "emit"
)

func self() string {
	path, err := os.Executable()
	must(err)
	return path
}

// behaviour is what a worker does.
type behaviour struct {
	Lease    string
	Reports  string
	Lasts    time.Duration
	Exit     int
	Listens  bool // reads messages until its input is closed
	Stubborn bool // ignores TERM
	Strays   bool // leaves a process in a session of its own
}

func work(encoded string) int {
	var b behaviour
	must(json.Unmarshal([]byte(encoded), &b))
	if b.Stubborn {
		signal.Ignore(syscall.SIGTERM)
	}
	id := os.Getenv("TASKS_ID")
	trace := openTrace(id, "start", os.Getenv("TASKS_ATTEMPT"))
	mine := []string{"task-" + id}
	if slot := os.Getenv("TASKS_SLOT"); slot != "" {
		mine = append(mine, "slot-"+os.Getenv("QUEUE")+"-"+slot)
	}
	if b.Lease != "" {
		mine = append(mine, "lease-"+b.Lease)
	}
	stray := exec.Command("sleep", "1000")
	stray.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	for _, name := range mine {
		lock, free := tryLock(filepath.Join(traceDir, name), syscall.LOCK_EX)
		defer lock.Close()
		if !free {
			fmt.Fprintln(trace, "shared", name)
		}
		stray.ExtraFiles = append(stray.ExtraFiles, lock)
	}
	if b.Strays {
		_ = stray.Start() // it fails if the stray is killed at birth
	}
	b.report(trace, 1, 2)
	for lines := bufio.NewScanner(os.Stdin); b.Listens && lines.Scan(); {
		fmt.Fprintln(trace, "heard", lines.Text())
	}
	time.Sleep(b.Lasts)
	b.report(trace, 3)
	fmt.Fprintln(trace, "end", b.Exit)
	return b.Exit
}

// openTrace begins a process's part of a task's trace with where it runs, and a line of its own.
func openTrace(id, kind, detail string) *os.File {
	trace, err := os.OpenFile(filepath.Join(traceDir, id), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	must(err)
	fmt.Fprintf(trace, "%s %s\ncontext %v\nroot %s\n", kind, detail, lookAround(), os.Getenv("TASKS_DIR"))
	return trace
}

// report sends events whose marks sort in the order of sending, and notes each that was taken.
func (b behaviour) report(trace *os.File, numbers ...int) {
	for _, n := range numbers {
		mark := os.Getenv("TASKS_ATTEMPT") + "." + decimal(n)
		payload := fmt.Sprintf(`{"mark":%q}`, mark)
		var err error
		switch b.Reports {
		case byEnvelope:
			_, err = fmt.Printf(`{"version":1,"type":%q,"payload":%s}`+"\n", markEvent, payload)
		case byEmit:
			err = exec.Command(os.Getenv("TASKS_BIN"), "emit", markEvent, payload).Run()
		default:
			return
		}
		if err == nil {
			fmt.Fprintln(trace, "reported", mark)
		}
	}
}

func tryLock(path string, how int) (lock *os.File, free bool) {
	lock, err := os.OpenFile(path, os.O_RDONLY|os.O_CREATE, 0o600)
	must(err)
	return lock, syscall.Flock(int(lock.Fd()), how|syscall.LOCK_NB) == nil
}

// trace is what a task's workers wrote down, by the first word of each line.
func (m *model) trace(j *job) map[string][]string {
	text, _ := os.ReadFile(filepath.Join(m.world.Dir, traceDir, j.id))
	trace := map[string][]string{}
	for line := range strings.Lines(string(text)) {
		kind, detail, _ := strings.Cut(strings.TrimSpace(line), " ")
		trace[kind] = append(trace[kind], detail)
	}
	return trace
}

func (m *model) hasProcesses(j *job) bool {
	lock, free := tryLock(filepath.Join(m.world.Dir, traceDir, "task-"+j.id), syscall.LOCK_SH)
	defer lock.Close()
	return !free
}
