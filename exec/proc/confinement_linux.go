package proc

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"tasks/taskfs/task"
)

// namespaceKinds are the names in /proc/PID/ns.
var namespaceKinds = []string{"cgroup", "ipc", "mnt", "net", "pid_for_children", "time_for_children", "user", "uts"}

// readConfinement returns the first two parts of this process's task.ContextID.
func readConfinement() (place, instance string) {
	var shape, identity []string // what a restart keeps, and what it does not
	for _, kind := range namespaceKinds {
		number := inode("/proc/self/ns/" + kind)
		if isInitialNamespace(number) {
			continue
		}
		// Inside a container none is initial, and this tells a nested sandbox from the container.
		first := inode("/proc/1/ns/" + kind)
		shape = append(shape, fmt.Sprint(kind, first == 0 || first == number))
		identity = append(identity, fmt.Sprint(kind, number))
	}
	if mode := statusField("Seccomp"); mode != "" && mode != "0" {
		filters := "seccomp " + mode + " " + statusField("Seccomp_filters")
		shape = append(shape, filters)
		identity = append(identity, filters)
	}
	if len(shape) == 0 && sharesFirstRoot() {
		return task.HostPlace, "0"
	}
	mounts := readMounts("/proc/self/mountinfo")
	if len(shape) == 0 && !isChrooted(mounts) {
		return task.HostPlace, "0"
	}
	var root unix.Statx_t
	// Namespace numbers are given out again, but from Linux 6.8 on a mount has an id that never is.
	_ = unix.Statx(unix.AT_FDCWD, "/", 0, unix.STATX_INO|unix.STATX_MNT_ID_UNIQUE, &root) // if it fails, it does so every time
	rootDir := strconv.FormatUint(inode("/"), 10)
	shape = append(shape, rootDir, string(readProc("/proc/self/uid_map")), describeMounts(mounts))
	identity = append(identity, rootDir, fmt.Sprint(root.Mnt_id, Here().Boot, Here().Born))
	return digest(shape...), digest(identity...)
}

// inode is 0 for a file that is not there, or may not be seen.
func inode(path string) uint64 {
	var stat unix.Stat_t
	if unix.Stat(path, &stat) != nil {
		return 0
	}
	return stat.Ino
}

// isInitialNamespace reports whether a namespace is one that the kernel made as it booted.
// Those have fixed numbers below procInodes, or else took one of the first of the series
// that /proc's own files are numbered from, before /proc/loadavg did.
func isInitialNamespace(number uint64) bool {
	const procInodes = 0xF0000000
	if number < procInodes {
		return true
	}
	madeAtBoot := inode("/proc/loadavg")
	if madeAtBoot < procInodes { // it is hidden, or something is mounted over it
		madeAtBoot = procInodes + 200
	}
	return number < madeAtBoot
}

// mount is a line of a mountinfo file: see proc_pid_mountinfo(5).
type mount struct{ id, root, point, access, kind string }

func readMounts(path string) []mount { return parseMounts(readProcWith(path, make([]byte, 16<<10))) }

// parseMounts may be given a last line that is cut short. Its mount point is whole, if it is listed.
func parseMounts(text []byte) (mounts []mount) {
	for line := range strings.Lines(string(text)) {
		before, after, _ := strings.Cut(line, " - ")
		if fields := strings.Fields(before); len(fields) > 5 {
			access, _, _ := strings.Cut(fields[5], ",")
			kind, _, _ := strings.Cut(after, " ")
			mounts = append(mounts, mount{fields[0], fields[3], fields[4], access, kind})
		}
	}
	return mounts
}

// sharesFirstRoot is a quicker proof than isChrooted that this process is not: its root directory
// is the mount that the first process has there. That is usually among the first few, and the
// kernel takes its time over each line.
func sharesFirstRoot() bool {
	var root unix.Statx_t
	err := unix.Statx(unix.AT_FDCWD, "/", 0, unix.STATX_MNT_ID, &root)
	if err != nil || root.Mask&unix.STATX_MNT_ID == 0 || root.Attributes&unix.STATX_ATTR_MOUNT_ROOT == 0 {
		return false
	}
	id := strconv.FormatUint(root.Mnt_id, 10)
	earliest := parseMounts(readProcStart(firstMountinfo, 640))
	return slices.ContainsFunc(earliest, func(m mount) bool { return m.id == id && m.point == "/" })
}

const firstMountinfo = "/proc/1/mountinfo"

// isChrooted compares this process's root directory with that of the first process. A root
// that is not a mount point has no line at all.
func isChrooted(own []mount) bool {
	isRoot := func(m mount) bool { return m.point == "/" }
	i := slices.IndexFunc(own, isRoot)
	if i < 0 {
		return true
	}
	first := readMounts(firstMountinfo)
	return slices.ContainsFunc(first, isRoot) && !slices.Contains(first, own[i])
}

// transientMounts are the places where mounts come and go in the life of one system.
var transientMounts = []string{
	"/proc/", "/sys/", "/media/", "/snap/", "/var/snap/", "/var/lib/snapd/",
	"/run/user/", "/run/media/", "/run/credentials/", "/run/snapd/", "/run/netns", "/run/docker/", "/run/containerd/",
	"/var/lib/docker/", "/var/lib/containers/", "/var/lib/kubelet/",
	"/dev/console", "/dev/hugepages", "/dev/mqueue", // a container's terminal, and what systemd mounts late
	"/mnt/wsl", "/usr/lib/wsl/", "/usr/lib/modules/", "/tmp/.X11-unix",
}

// describeMounts says what is mounted where, in terms that a restart keeps.
func describeMounts(mounts []mount) string {
	var lines []string
	for _, m := range mounts {
		if !slices.ContainsFunc(transientMounts, func(prefix string) bool { return strings.HasPrefix(m.point, prefix) }) {
			lines = append(lines, strings.Join([]string{m.point, m.root, m.access, m.kind}, " "))
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

// InUserNamespace reports whether this process is in any but the machine's own.
func InUserNamespace() bool { return !isInitialNamespace(inode("/proc/self/ns/user")) }
