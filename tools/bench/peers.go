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

// spooler starts a task-spooler with two slots.
func (b *bench) spooler() (tool, bool) {
	if !installed("tsp", "apt-get install task-spooler") {
		return tool{}, false
	}
	dir := b.scratch()
	t := tool{env: []string{"TS_SOCKET=" + filepath.Join(dir, "socket"), "TMPDIR=" + dir, "TS_SLOTS=2"}}
	b.run(t, "tsp")
	b.cleanUpWith(t, "tsp", "-K")
	return t, true
}

func (b *bench) nq() (tool, bool) {
	return tool{env: []string{"NQDIR=" + b.scratch()}}, installed("nq", "apt-get install nq")
}

// pueue starts a pueue daemon with two slots.
func (b *bench) pueue() (tool, bool) {
	if !installed("pueued", "micromamba install -c conda-forge pueue, or cargo install pueue") {
		return tool{}, false
	}
	dir := b.scratch()
	config := b.file(fmt.Sprintf("shared:\n  pueue_directory: %[1]q\n  runtime_directory: %[1]q\n  use_unix_socket: true\n", dir))
	t := tool{env: []string{"PUEUE_CONFIG_PATH=" + config, "HOME=" + dir}}
	daemon := t.command(b.ctx, "pueued")
	if !b.start(daemon) {
		return t, false
	}
	b.cleanups = append(b.cleanups, func() { // either fails only because it is dead
		_ = daemon.Process.Kill()
		_ = daemon.Wait()
	})
	for tries := 0; !b.stopped() && t.command(b.ctx, "pueue", "status").Run() != nil && tries < 100; tries++ {
		time.Sleep(rest)
	}
	b.run(t, "pueue", "parallel", "2")
	return t, true
}

// when makes a rival that takes part only if it is installed.
func when(present bool, name string, trial trial) rival {
	if !present {
		trial = nil
	}
	return rival{name, trial}
}
