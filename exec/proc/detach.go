package proc

import (
	"os"
	"slices"
	"syscall"
)

// Helper is this program, to be started again.
type Helper struct {
	Args, Env  []string
	Stderr     *os.File
	Files      []*os.File    // descriptors from 3 on
	BeforeExec func(pid int) // as in a Command
	Relaxed    bool          // its timers may be a few milliseconds late, which saves it much work; not through a gate
}

// Detach starts a helper in a session of its own, with nothing else of the caller's.
func Detach(h Helper) error {
	attr := &syscall.ProcAttr{Dir: "/", Env: h.Env, Sys: &syscall.SysProcAttr{Setsid: true}}
	args := append([]string{programName}, h.Args...)
	files := append([]*os.File{nil, nil, h.Stderr}, h.Files...)
	if h.BeforeExec == nil && !fileLimit.crowded() {
		if h.Relaxed {
			attr.Env = slices.Concat(h.Env, relaxedEnv())
		}
		pid, err := fork(selfPath(), args, attr, files, forkOptions{relaxed: h.Relaxed})
		if err == nil {
			reapLater(pid)
		}
		return err
	}
	g, err := startGate(*attr, files)
	if err != nil {
		return err
	}
	defer g.close()
	defer reapLater(g.pid)
	if h.BeforeExec != nil {
		h.BeforeExec(g.pid)
	}
	return g.exec(selfPath(), args, h.Env, 0)
}

// reapLater keeps a caller that lives on, such as the MCP server, from leaving a zombie. A
// supervisor reaps by itself.
func reapLater(pid int) {
	if !adopting {
		go func() { _, _ = syscall.Wait4(pid, nil, 0, nil) }() // how it ended is of no interest
	}
}
