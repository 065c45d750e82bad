package main

import (
	"fmt"
	"log"
	"os/exec"
	"path/filepath"
	"time"
)

// installed says, when a peer is missing, how to get it.
func installed(program, how string) bool {
	_, err := exec.LookPath(program)
	if err != nil {
		log.Printf("%s is missing, so it is left out; install it with: %s", program, how)
	}
	return err == nil
}

// startSpooler starts a task-spooler with two slots.
func startSpooler(r *runner) (tool, bool) {
	if !installed("tsp", "apt-get install task-spooler") {
		return tool{}, false
	}
	dir := r.scratch()
	t := tool{env: []string{"TS_SOCKET=" + filepath.Join(dir, "socket"), "TMPDIR=" + dir, "TS_SLOTS=2"}}
	r.run(t, "tsp")
	r.cleanUpWith(t, "tsp", "-K")
	return t, true
}

func newNq(r *runner) (tool, bool) {
	return tool{env: []string{"NQDIR=" + r.scratch()}}, installed("nq", "apt-get install nq")
}

// startPueue starts a pueue daemon with two slots.
func startPueue(r *runner) (tool, bool) {
	if !installed("pueued", "micromamba install -c conda-forge pueue, or cargo install pueue") {
		return tool{}, false
	}
	dir := r.scratch()
	config := r.file(fmt.Sprintf("shared:\n  pueue_directory: %[1]q\n  runtime_directory: %[1]q\n  use_unix_socket: true\n", dir))
	t := tool{env: []string{"PUEUE_CONFIG_PATH=" + config, "HOME=" + dir}}
	daemon := t.command(r.ctx, "pueued")
	if !r.start(daemon) {
		return t, false
	}
	r.onTidy(func() { // either fails only because it is dead
		_ = daemon.Process.Kill()
		_ = daemon.Wait()
	})
	for tries := 0; !r.stopped() && t.command(r.ctx, "pueue", "status").Run() != nil && tries < 100; tries++ {
		time.Sleep(rest)
	}
	r.run(t, "pueue", "parallel", "2")
	return t, true
}

// ownHome keeps a peer from the user's settings and history.
func ownHome(r *runner) tool { return tool{env: []string{"HOME=" + r.scratch()}} }

// when makes a rival that takes part only if it is installed.
func when(present bool, name string, trial trial) rival {
	if !present {
		trial = nil
	}
	return rival{name, trial}
}
