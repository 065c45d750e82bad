package taskfs

import (
	"bufio"
	"encoding/json"
	"fmt"
	"iter"
	"os"

	"golang.org/x/sys/unix"

	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// Processes are woken through FIFOs, not by pid: that works from another pid
// namespace and on a full disk, and can never reach a stranger.

// Poke is a line on a wake FIFO. An empty one says "look at the record again".
type Poke struct {
	Stop   *task.Stop  `json:"stop,omitempty"` // a request that could not be stored
	KillAt task.Uptime `json:"kill_at,omitempty"`
	Signal int         `json:"signal,omitempty"`
}

// Poke wakes a task's supervisor, and reports whether there was one to hear it.
func (r *Root) Poke(key task.Key, poke Poke) bool { return send(r.abs(taskFile(key, wakeFIFO)), poke) }

// Wake pokes a task's supervisor as part of the transaction, so that it hears of the change
// even if this process is killed after the commit.
func (tx *Tx) Wake(key task.Key) {
	tx.last = append(tx.last, op{kind: opWake, path: taskFile(key, wakeFIFO)})
}

func send(fifo string, poke Poke) bool {
	line, _ := textutil.JSONLine(poke)
	return nil == withFile(fifo, unix.O_WRONLY|unix.O_NONBLOCK, func(f file) error {
		_, _ = unix.Write(f.fd, line) // if the FIFO is full, its reader has been woken enough
		return nil
	})
}

// Pokes yields what is sent to the task until Close.
func (l *Live) Pokes() iter.Seq[Poke] { return receive(l.wake) }

func receive(fifo *os.File) iter.Seq[Poke] {
	return func(yield func(Poke) bool) {
		for lines := bufio.NewScanner(fifo); lines.Scan(); {
			var poke Poke
			if json.Unmarshal(lines.Bytes(), &poke) != nil || poke.Stop != nil && !poke.Stop.Origin.Known() {
				poke = Poke{}
			}
			if !yield(poke) {
				return
			}
		}
	}
}

// A sleeper watches the times and processes that queued tasks wait on. It is alive
// while its FIFO has a reader. There is one for each pid namespace that needs one,
// since a sleeper can neither see nor start what belongs outside its own.

func sleeperFIFO(space task.Space) string { return fmt.Sprintf("%s/%d", sleepersDir, space.Namespace) }

// HasSleeper reports whether a sleeper is on watch in space.
func (r *Root) HasSleeper(space task.Space) bool {
	return nil == withFile(r.abs(sleeperFIFO(space)), unix.O_WRONLY|unix.O_NONBLOCK, func(file) error { return nil })
}

// WakeSleepers makes every sleeper look at the index again, as Wake does a supervisor.
func (tx *Tx) WakeSleepers() {
	names, _ := readNames(tx.root.abs(sleepersDir))
	for _, name := range names {
		tx.last = append(tx.last, op{kind: opWake, path: sleepersDir + "/" + name})
	}
}

// Post is a sleeper's FIFO.
type Post struct{ fifo *os.File }

// TakePost returns the post of space's sleeper, to be passed to a new one, or nil if
// it is filled.
func (tx *Tx) TakePost(space task.Space) (post *Post, err error) {
	if tx.root.HasSleeper(space) {
		return nil, nil
	}
	err = tx.root.inDir(sleeperFIFO(space), func(path string) error {
		fifo, err := openFIFO(path)
		if err == nil {
			post = &Post{os.NewFile(uintptr(fifo.fd), path)}
			tx.onAbort = append(tx.onAbort, post.Close)
		}
		return err
	})
	return post, err
}

// Files is what a new sleeper must inherit.
func (p *Post) Files() []*os.File { return []*os.File{p.fifo} }

// AdoptPost is the other side of Files: it is descriptor 3.
func AdoptPost() *Post {
	const fd = 3
	unix.CloseOnExec(fd)
	_ = unix.SetNonblock(fd, true)
	return &Post{os.NewFile(fd, "post")}
}

// Pokes yields what is sent to the sleeper until Close.
func (p *Post) Pokes() iter.Seq[Poke] { return receive(p.fifo) }

// Close lets go of this process's copy.
func (p *Post) Close() { _ = p.fifo.Close() }

// Vacate ends a sleeper's watch. Doing so in the transaction that found nothing to
// watch means that the next task to need a sleeper gets a new one.
func (tx *Tx) Vacate(space task.Space) { tx.remove(sleeperFIFO(space)) }
