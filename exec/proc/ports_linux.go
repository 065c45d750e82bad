package proc

import (
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"tasks/taskfs/task"
)

// Ports lists, for each run, the TCP ports that its processes listen on. Only a process's
// descriptors say which sockets it has, so they are read only for a run that may have one.
func Ports(runs []*task.Run) [][]int {
	ports := make([][]int, len(runs))
	if len(runs) == 0 {
		return ports
	}
	sockets := map[uint32]int{}
	for _, l := range allListeners() {
		sockets[l.ID] = int(l.Address.Port())
	}
	var workers sync.WaitGroup
	stride := min(runtime.GOMAXPROCS(0), len(runs))
	for first := range stride {
		workers.Go(func() {
			scan := portScan{sockets: sockets, buf: make([]byte, 8<<10)}
			for i := first; i < len(runs); i += stride {
				ports[i] = scan.portsOf(runs[i])
			}
		})
	}
	workers.Wait()
	return ports
}

// portScan reads /proc with as few system calls as it can: ls pays for each, for every task.
type portScan struct {
	sockets map[uint32]int // the port of each listener
	buf     []byte
}

func (s *portScan) portsOf(run *task.Run) (ports []int) {
	if !s.hasNewSince(run) {
		return nil
	}
	for _, pid := range s.members(run) {
		ports = append(ports, s.heldBy(pid)...)
	}
	slices.Sort(ports)
	return slices.Compact(ports)
}

func (s *portScan) hasNewSince(run *task.Run) bool {
	old := 0
	for _, id := range run.Listeners {
		if _, listens := s.sockets[id]; listens {
			old++
		}
	}
	return old < len(s.sockets)
}

// members is the command, the orphans that have come back to its supervisor, and all below
// them, short of any other task's supervisor.
func (s *portScan) members(run *task.Run) []int {
	if !listsChildren() {
		return []int{run.PID}
	}
	pids := []int{run.PID}
	add := func(children []int) {
		for _, child := range children {
			if child != run.PID && !isHelper(child) {
				pids = append(pids, child)
			}
		}
	}
	add(s.childrenOfThread(run.Supervisor.PID, strconv.Itoa(run.Supervisor.PID))) // orphans go to the first thread
	for i := 0; i < len(pids); i++ {
		for _, thread := range s.threads(pids[i]) {
			add(s.childrenOfThread(pids[i], thread))
		}
	}
	return pids
}

func isHelper(pid int) bool {
	row, _ := lookup(pid) // one that has gone has no name
	return row.name == programName && row.session == pid
}

func (s *portScan) childrenOfThread(pid int, thread string) []int {
	return parsePIDs(strings.Fields(string(readProcWith(procPath(pid, "task/"+thread+"/children"), s.buf))))
}

// threads spares listing them for a process with only one, which the count of links shows.
func (s *portScan) threads(pid int) []string {
	const linksWithOneThread = 3
	var stat unix.Stat_t
	if unix.Stat(procPath(pid, "task"), &stat) == nil && stat.Nlink == linksWithOneThread {
		return []string{strconv.Itoa(pid)}
	}
	return dirNames(procPath(pid, "task"))
}

func (s *portScan) heldBy(pid int) (ports []int) {
	dir, err := unix.Open(procPath(pid, "fd"), unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil { // it has gone, or hides its descriptors
		return nil
	}
	defer unix.Close(dir)
	var names []string
	for {
		n, err := unix.ReadDirent(dir, s.buf)
		if err != nil || n == 0 {
			break
		}
		_, _, names = unix.ParseDirent(s.buf[:n], -1, names)
	}
	for _, name := range names {
		if name == "0" || name == "1" || name == "2" { // the supervisor's pipes
			continue
		}
		if port, listens := s.sockets[s.socketAt(dir, name)]; listens {
			ports = append(ports, port)
		}
	}
	return ports
}

// socketAt is the inode of the socket that a descriptor stands for, or 0.
func (s *portScan) socketAt(dir int, name string) uint32 {
	n, err := unix.Readlinkat(dir, name, s.buf)
	if err != nil {
		return 0
	}
	digits, isSocket := strings.CutPrefix(string(s.buf[:n]), "socket:[")
	inode, err := strconv.ParseUint(strings.TrimSuffix(digits, "]"), 10, 32)
	if !isSocket || err != nil {
		return 0
	}
	return uint32(inode)
}
