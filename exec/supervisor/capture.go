package supervisor

import (
	"math"
	"os"
	"sync"
	"sync/atomic"

	"tasks/exec"
	"tasks/exec/agent"
	"tasks/exec/proc"
	"tasks/taskfs/ipc"
	"tasks/taskfs/task"
	"tasks/taskfs/tasklog"
)

// capture copies a command's output to the log, the relay and the reader of an agent's stream.
type capture struct {
	files   []*os.File
	pipes   *proc.Pipes
	log     *tasklog.Writer
	relay   *ipc.RelayWriter
	stream  *agent.Stream       // nil unless the task is an agent
	sift    func([]byte) []byte // if set, takes from stdout what is not the command's
	courier exec.Courier
	mark    string

	activeAt atomic.Int64
	unstored task.Report // the worker's result, if it could not be stored
	done     chan struct{}
}

// buffers is shared by the tasks of one supervisor. A page costs memory only once used.
var buffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

// busy stands for the time of the last output while some is being passed on: a command
// that waits for a slow reader is not idle.
const busy = math.MaxInt64

func (j *job) newCapture(files []*os.File) (*capture, error) {
	pipes, err := proc.NewPipes(files...)
	c := &capture{files: files, pipes: pipes, log: j.log, relay: j.relay, courier: j.run.Courier(), mark: j.run.Family().Mark, done: make(chan struct{})}
	if a := j.record().Agent; a != nil {
		c.stream = agent.NewStream(a)
	}
	c.activeAt.Store(int64(proc.Now().Uptime))
	return c, err
}

func (c *capture) lastActive() task.Uptime {
	return min(task.Uptime(c.activeAt.Load()), proc.Now().Uptime)
}

func (c *capture) start(feeder *feeder) {
	if c.relay != nil {
		c.relay.SetBlocking(true)
	}
	go func() {
		defer close(c.done)
		buf, _ := buffers.Get().(*[64 << 10]byte)
		defer buffers.Put(buf)
		for {
			which, n, err := c.pipes.Read(buf[:])
			if err != nil {
				return
			}
			c.activeAt.Store(busy)
			c.pass(tasklog.Stream(which), buf[:n], feeder)
			c.activeAt.Store(int64(proc.Now().Uptime))
		}
	}()
}

func (c *capture) pass(stream tasklog.Stream, data []byte, feeder *feeder) {
	if c.sift != nil && stream == tasklog.Stdout {
		if data = c.sift(data); len(data) == 0 {
			return
		}
	}
	c.log.Write(stream, data)
	if c.stream != nil && stream == tasklog.Stdout {
		if c.tell(c.stream.Feed(data)); c.stream.TurnEnded() {
			feeder.turnEnded()
		}
	}
	if c.relay != nil {
		c.relay.Write(stream, data)
	}
}

func (c *capture) tell(news task.News) {
	if news.Empty() {
		return
	}
	err := c.courier.Tell(&news)
	if news.Report != nil {
		if c.unstored = (task.Report{}); err != nil {
			c.unstored = *news.Report
		}
	}
}

// finish takes what is still in the pipes, and returns what the stream said of the
// outcome. If processes were left alive, they can go on writing.
func (c *capture) finish(orphaned bool) task.Report {
	if c.relay != nil {
		c.relay.SetBlocking(false)
	}
	c.pipes.Finish()
	<-c.done
	for _, pipe := range c.pipes.Close() {
		if orphaned { // with no reader, their next write would kill them
			_, _ = proc.Start(proc.Command{Args: []string{"cat"}, Dir: "/", Env: []string{c.mark}, Stdio: [3]*os.File{pipe}})
		}
	}
	closeAll(c.files...)
	if c.stream == nil {
		return task.Report{}
	}
	c.tell(c.stream.Flush())
	return c.unstored.Under(c.stream.Report())
}
