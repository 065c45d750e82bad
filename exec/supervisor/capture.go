package supervisor

import (
	"math"
	"os"
	"sync"
	"sync/atomic"

	"tasks/exec/agent"
	"tasks/exec/engine"
	"tasks/exec/proc"
	"tasks/taskfs/ipc"
	"tasks/taskfs/task"
	"tasks/taskfs/tasklog"
)

// capture copies a command's output to the log, the relay and the reader of an agent's stream.
type capture struct {
	files  []*os.File
	pipes  *proc.Pipes
	log    *tasklog.Writer
	relay  *ipc.RelayWriter
	stream *agent.Stream       // nil unless the task is an agent
	pacer  *agent.Pacer        // between the stream and the worker
	filter func([]byte) []byte // takes from stdout what is not the command's
	tap    *terminalTap        // nil unless the task has a terminal
	worker engine.WorkerIO
	mark   string

	listener func([]byte) // if set, it reads stdout in place of the stream

	activeAt atomic.Int64
	done     chan struct{}
}

// buffers is shared by the tasks of one supervisor. A page costs memory only once used.
var buffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

// busy stands for the time of the last output while some is being passed on: a command
// that waits for a slow reader is not idle.
const busy = math.MaxInt64

func (j *job) newCapture(files []*os.File) (*capture, error) {
	pipes, err := proc.NewPipes(files...)
	if err != nil {
		return nil, err
	}
	c := &capture{
		files: files, pipes: pipes, log: j.log, relay: j.relay, filter: j.driver.FilterStdout,
		worker: j.run.WorkerIO(), mark: j.run.Tree().Mark, done: make(chan struct{}),
	}
	if a := j.record().Agent; a != nil {
		c.stream = agent.NewStream(a)
		c.pacer = agent.NewPacer(c.worker.Apply)
	}
	if j.terminal != nil {
		c.tap = &terminalTap{server: j.terminal, master: files[0]}
	}
	c.activeAt.Store(int64(proc.Now().Uptime))
	return c, nil
}

func (c *capture) lastActive() task.Uptime {
	return min(task.Uptime(c.activeAt.Load()), proc.Now().Uptime)
}

// touch counts the command as active now.
func (c *capture) touch() {
	if last := c.activeAt.Load(); last != busy {
		c.activeAt.CompareAndSwap(last, int64(proc.Now().Uptime))
	}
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
				break
			}
			c.activeAt.Store(busy)
			data := buf[:n]
			if c.tap != nil {
				data = c.tap.pass(data)
			}
			c.pass(tasklog.Stream(which), data, feeder)
			c.activeAt.Store(int64(proc.Now().Uptime))
		}
		if rest := c.tap.rest(); rest != nil {
			c.pass(tasklog.Stdout, rest, feeder)
		}
	}()
}

func (c *capture) pass(stream tasklog.Stream, data []byte, feeder *feeder) {
	if stream == tasklog.Stdout {
		data = c.filter(data)
		if len(data) == 0 {
			return
		}
	}
	c.log.Write(stream, data)
	if c.listener != nil && stream == tasklog.Stdout {
		c.listener(data)
	} else if c.stream != nil {
		c.interpret(stream, data, feeder)
	}
	if c.relay != nil {
		c.relay.Write(stream, data)
	}
}

func (c *capture) interpret(stream tasklog.Stream, data []byte, feeder *feeder) {
	if stream == tasklog.Stdout {
		c.pacer.Add(c.stream.Feed(data))
	} else {
		c.pacer.Add(c.stream.FeedStderr(data))
	}
	if c.stream.TurnEnded() {
		feeder.turnEnded()
	}
}

// finish takes what is still in the pipes, and returns what the stream said of the
// outcome. If processes were left alive, they can go on writing.
func (c *capture) finish(survivors bool) task.Report {
	if c.relay != nil {
		c.relay.SetBlocking(false)
	}
	c.pipes.Finish()
	<-c.done
	for _, pipe := range c.pipes.Close() {
		if survivors { // with no reader, their next write would kill them
			// If cat cannot be started, they fare as under any closed pipe.
			_, _ = proc.Start(proc.Command{Args: []string{"cat"}, Dir: "/", Env: []string{c.mark}, Stdio: [3]*os.File{pipe}})
		}
	}
	closeAll(c.files...)
	if c.stream == nil {
		return task.Report{}
	}
	c.pacer.Add(c.stream.Flush())
	c.pacer.Flush()
	return c.worker.UnstoredReport().Merge(c.stream.Report())
}
