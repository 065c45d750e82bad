package slurm

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"tasks/exec/proc"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// srun is the process that holds one job. Filter belongs to the goroutine that reads the output,
// and all else to the supervisor's own.
type srun struct {
	*job
	PID      int
	program  string
	hopeless string // why the job could never start, once that is known

	held   []byte // the start of a line of stdout that may be the report
	report atomic.Pointer[report]

	messages *os.File    // srun's own stderr
	said     chan string // the end of it, once srun is gone
}

// Start submits c as the job. mark is the setting in its environment that makes a process
// one of the task's on this machine; the command goes without it.
func (j *job) Start(c proc.Command, mark string) (*srun, error) {
	if err := checkInstalled(j.dir, j.env); err != nil {
		return nil, err
	}
	read, write, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer write.Close()
	s := &srun{job: j, program: c.Args[0], messages: read, said: make(chan string, 1)}
	markName, _, _ := strings.Cut(mark, "=")
	merge := strconv.FormatBool(c.Stdio[1] == c.Stdio[2])
	c.Args = slices.Concat([]string{"srun"}, j.options, []string{
		"--job-name=" + j.name, "--ntasks=1", "--export=ALL", "--chdir=/",
		"--error=/dev/fd/3", // srun opens it, and so keeps its own messages out of the command's stderr
		"/bin/sh", "-c", prelude, "sh", j.name, c.Dir, merge, markName,
	}, escape(c.Args))
	c.Env = j.env
	c.Extra = []*os.File{c.Stdio[2]}
	c.Stdio[2] = write
	s.PID, err = proc.Start(c)
	if err != nil {
		read.Close()
		return nil, err
	}
	go s.listen()
	return s, nil
}

func (s *srun) listen() {
	const kept = 1 << 10
	said := ""
	buf := make([]byte, kept)
	for {
		n, err := s.messages.Read(buf)
		said = textutil.Tail(said+string(buf[:n]), kept)
		if err != nil {
			s.said <- oneLine(said)
			return
		}
	}
}

// stderrTail returns the end of what srun said for itself. It may be called once.
func (s *srun) stderrTail() string {
	defer s.messages.Close()
	_ = s.messages.SetReadDeadline(time.Now().Add(time.Second)) // something else may hold the pipe
	return <-s.said
}

// Filter takes the node's report out of the job's stdout, and says when it has just come.
// A site's task prolog may print ahead of it.
func (s *srun) Filter(data []byte) (output []byte, reported bool) {
	if s.report.Load() != nil {
		return data, false
	}
	tag := []byte(s.name + " ")
	data = append(s.held, data...)
	before, rest, tagged := bytes.Cut(data, tag)
	line, after, whole := bytes.Cut(rest, []byte("\n"))
	if !tagged || !whole {
		end := bytes.LastIndexByte(data, '\n') + 1
		s.held = bytes.Clone(data[end:])
		return data[:end], false
	}
	var r report
	_, _ = fmt.Sscan(string(line), &r.finding, &r.job.ID, &r.job.Node) // a node may lack a name
	s.held = nil
	s.report.Store(&r)
	return slices.Concat(before, after), true
}

// Placed returns the job's id and node, or nil until the node has reported.
func (s *srun) Placed() *task.Job {
	if r := s.report.Load(); r != nil {
		return &r.job
	}
	return nil
}
