package proc

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A scope is a cgroup that the user's systemd manager makes for processes that exist already,
// and removes when the last has gone. Only the manager writes to cgroups; this package reads them.

const cgroupRoot = "/sys/fs/cgroup"

// The reasons for which CheckScopes refuses.
var (
	ErrNoUserManager = errors.New("no systemd user manager is running")
	ErrSandboxed     = errors.New("a task from a sandbox or a container never gets a scope")
)

func userBus() string { return "/run/user/" + strconv.Itoa(os.Geteuid()) + "/bus" }

func userManagerCgroup() string {
	return fmt.Sprintf("%s/user.slice/user-%d.slice/user@%[2]d.service", cgroupRoot, os.Geteuid())
}

// CheckScopes says why this process's children can have no scope, if so. A sandbox's cgroup may
// be what confines it. One that Landlock makes shows only by its no_new_privs.
func CheckScopes() error {
	if context, limits := Context(); context.Confined() || limits.NoNewPrivs {
		return ErrSandboxed
	}
	for _, needed := range []string{userManagerCgroup(), userBus()} {
		if _, err := os.Stat(needed); err != nil {
			return ErrNoUserManager
		}
	}
	return nil
}

// Scope describes one to make.
type Scope struct {
	Description string
	Env         []string // for the processes that help to make it
}

// Enclose makes the scope, and returns once the gate with that pid is in it.
func (s Scope) Enclose(pid int) error {
	_, err := s.start([]int{pid})
	return err
}

// property is a unit's setting as busctl takes it: a name, a D-Bus type, and the value.
type property []string

// start returns the scope's directory.
func (s Scope) start(pids []int, properties ...property) (dir string, err error) {
	unit := fmt.Sprintf("%s-%016x.scope", programName, rand.Uint64())
	members := property{"PIDs", "au", strconv.Itoa(len(pids))}
	for _, pid := range pids {
		members = append(members, strconv.Itoa(pid))
	}
	properties = append(properties, members,
		property{"Description", "s", s.Description}, property{"CollectMode", "s", "inactive-or-failed"})
	// By default systemd stops the whole scope when the kernel kills one of its processes.
	err = s.call(unit, append(properties, property{"OOMPolicy", "s", "continue"}))
	if _, refused := errors.AsType[*busError](err); refused { // an older one neither does that nor knows the setting
		err = s.call(unit, properties)
	}
	if err != nil {
		return "", err
	}
	// The call only queues the job that moves them.
	giveUp := time.Now().Add(systemdTimeout)
	isOutside := func(pid int) bool { return path.Base(cgroupOf(pid)) != unit }
	for pause := time.Millisecond; slices.ContainsFunc(pids, isOutside); pause = min(2*pause, 50*time.Millisecond) {
		if time.Now().After(giveUp) {
			return "", fmt.Errorf("systemd did not start %s", unit)
		}
		time.Sleep(pause)
	}
	return cgroupRoot + cgroupOf(pids[0]), nil
}

func (s Scope) call(unit string, properties []property) error {
	args := []string{
		"--address=unix:path=" + userBus(), "call", "--",
		"org.freedesktop.systemd1", "/org/freedesktop/systemd1", "org.freedesktop.systemd1.Manager",
		"StartTransientUnit", "ssa(sv)a(sa(sv))", unit, "fail", strconv.Itoa(len(properties)),
	}
	for _, p := range properties {
		args = append(args, p...)
	}
	_, err := busctl(s.Env, append(args, "0")...)
	return err
}

// cgroupOf is a process's path in the unified hierarchy, or empty.
func cgroupOf(pid int) string {
	for line := range strings.Lines(readText("/proc/" + strconv.Itoa(pid) + "/cgroup")) {
		if cgroup, ok := strings.CutPrefix(line, "0::"); ok {
			return strings.TrimSpace(cgroup)
		}
	}
	return ""
}

// readText reads a file of the kernel's. One that is not there is empty.
func readText(path string) string {
	data, err := os.ReadFile(path)
	if err != nil {
		return ""
	}
	return string(data)
}
