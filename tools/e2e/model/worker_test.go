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

// The test binary is also the command of every task. It writes what happens to it in a trace,
// and holds a flock on all that should be its alone: the kernel drops those only at its death.
const (
	workerRole = "worker"
	traceDir   = "trace"
)

// behaviour is what a worker does.
type behaviour struct {
	Lease    string
	Lasts    time.Duration
	Exit     int
	Listens  bool // reads messages until its input is closed
	Stubborn bool // ignores TERM
	Strays   bool // leaves a process in a session of its own
}

func work(encoded string) int {
	var b behaviour
	if err := json.Unmarshal([]byte(encoded), &b); err != nil {
		panic(err)
	}
	if b.Stubborn {
		signal.Ignore(syscall.SIGTERM)
	}
	id := os.Getenv("TASKS_ID")
	trace, err := os.OpenFile(filepath.Join(traceDir, id), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		panic(err)
	}
	fmt.Fprintln(trace, "start", os.Getenv("TASKS_ATTEMPT"))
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
	for lines := bufio.NewScanner(os.Stdin); b.Listens && lines.Scan(); {
		fmt.Fprintln(trace, "heard", lines.Text())
	}
	time.Sleep(b.Lasts)
	fmt.Fprintln(trace, "end", b.Exit)
	return b.Exit
}

func tryLock(path string, how int) (lock *os.File, free bool) {
	lock, err := os.OpenFile(path, os.O_RDONLY|os.O_CREATE, 0o600)
	if err != nil {
		panic(err)
	}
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
