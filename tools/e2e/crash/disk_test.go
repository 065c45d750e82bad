package crash

import (
	"bytes"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"syscall"
)

// disk models the least that a file system promises. It films a tree before each call that
// changes it. A sync makes one file's bytes, or one directory's names, durable, and nothing
// else: after a cut every other name, size and sector has any value that it has had since.
type disk struct {
	path  string
	top   *inode
	known map[uint64]*inode
	now   int // the number of frames
}

const sectorSize = 512

// inode is a file or a directory, with its past.
type inode struct {
	pin    *os.File // keeps its number from being reused
	isDir  bool
	states []state
	syncs  []int // the frames at which it was synced
}

// state is what an inode held from one frame on.
type state struct {
	frame int
	data  []byte
	names map[string]name
}

// name is an entry of a directory: an inode, a symbolic link, or a FIFO.
type name struct {
	inode  *inode
	target string
	fifo   bool
}

func newDisk(path string) *disk {
	d := &disk{path: path, known: map[uint64]*inode{}}
	d.top = d.open(path)
	d.film()
	d.note("syncfs", path)
	return d
}

func (d *disk) close() {
	for _, n := range d.known {
		_ = n.pin.Close()
	}
}

// open returns nil if path has just gone.
func (d *disk) open(path string) *inode {
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil
	}
	info, _ := f.Stat()
	number := info.Sys().(*syscall.Stat_t).Ino
	if d.known[number] != nil {
		_ = f.Close()
	} else {
		d.known[number] = &inode{pin: f, isDir: info.IsDir(), states: []state{{}}}
	}
	return d.known[number]
}

// film takes a frame.
func (d *disk) film() {
	d.now++
	d.filmInode(d.top, d.path)
}

func (d *disk) filmInode(n *inode, path string) {
	s := state{frame: d.now}
	if n.isDir {
		s.names = d.filmNames(path)
	} else {
		s.data, _ = io.ReadAll(io.NewSectionReader(n.pin, 0, 1<<30))
	}
	if last := n.states[len(n.states)-1]; !bytes.Equal(s.data, last.data) || !maps.Equal(s.names, last.names) {
		n.states = append(n.states, s)
	}
}

func (d *disk) filmNames(dir string) map[string]name {
	names := map[string]name{}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		var e name
		switch path := filepath.Join(dir, entry.Name()); entry.Type() {
		case os.ModeNamedPipe:
			e.fifo = true
		case os.ModeSymlink:
			e.target, _ = os.Readlink(path)
		default:
			e.inode = d.open(path)
			if e.inode != nil {
				d.filmInode(e.inode, path)
			}
		}
		if e != (name{}) {
			names[entry.Name()] = e
		}
	}
	return names
}

// note takes in a call that follows the latest frame.
func (d *disk) note(action, path string) {
	switch action {
	case "sync":
		if n := d.open(path); n != nil {
			n.syncs = append(n.syncs, d.now)
		}
	case "syncfs":
		for _, n := range d.known {
			n.syncs = append(n.syncs, d.now)
		}
	}
}

// possible returns the states that a cut at a frame leaves open: the durable one first.
func (n *inode) possible(frame int) (states []state) {
	synced := 0
	for _, at := range n.syncs {
		if at < frame {
			synced = at
		}
	}
	for _, s := range n.states {
		if s.frame <= synced {
			states = []state{s}
		} else if s.frame <= frame {
			states = append(states, s)
		}
	}
	return states
}

// luck picks which of n states, oldest first, survives a cut.
type luck func(n int) int

// fortune is how a cut treats what was not synced.
type fortune struct {
	name                  string
	names, sizes, sectors luck
}

func dropped(int) int { return 0 }

func kept(n int) int { return n - 1 }

func allDropped() fortune { return fortune{"dropped", dropped, dropped, dropped} }

func partlyKept(random *rand.Rand) []fortune {
	return []fortune{
		{"zeroed", kept, kept, dropped},
		{"unnamed", random.IntN, kept, kept},
		{"mixed", random.IntN, random.IntN, random.IntN},
	}
}

// restore makes in dir what a cut at a frame leaves of a directory.
func (n *inode) restore(dir string, frame int, f fortune) error {
	states, all := n.possible(frame), map[string]name{}
	for _, s := range states {
		maps.Copy(all, s.names)
	}
	err := os.MkdirAll(dir, 0o700)
	for _, entry := range slices.Sorted(maps.Keys(all)) {
		switch e, path := states[f.names(len(states))].names[entry], filepath.Join(dir, entry); {
		case err != nil || e == name{}:
		case e.fifo:
			err = syscall.Mkfifo(path, 0o600)
		case e.inode == nil:
			err = os.Symlink(e.target, path)
		case e.inode.isDir:
			err = e.inode.restore(path, frame, f)
		default:
			err = os.WriteFile(path, e.inode.remains(frame, f), 0o600)
		}
	}
	return err
}

// remains has zeros where the size survives, and the data does not.
func (n *inode) remains(frame int, f fortune) []byte {
	states := n.possible(frame)
	data := make([]byte, len(states[f.sizes(len(states))].data))
	for at := 0; at < len(data); at += sectorSize {
		from := states[f.sectors(len(states))].data
		copy(data[at:], from[min(at, len(from)):min(at+sectorSize, len(from))])
	}
	return data
}
