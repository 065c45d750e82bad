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

// prelude runs on the node, and becomes the command. First it reports on stdout, for srun
// does not say when a job starts, would run it in /tmp for want of its directory, and
// exits 2 for want of its program. Its second line undoes escape. Its variables have names
// that the command's environment will not.
const prelude = `tasks_tag=$1 tasks_dir=$2 tasks_merge=$3; unset "$4"; shift 4
eval "set -- $(n=0; for word do n=$((n + 1)); printf ' "${%d#+}"' "$n"; done)"
report() { echo "$tasks_tag $1 $SLURM_JOB_ID $SLURMD_NODENAME"; }
cd -- "$tasks_dir" 2>/dev/null || { report ` + noDirectory + `; exit 126; }
case $1 in
*/*) [ -e "$1" ] || { report ` + noCommand + `; exit 127; }
	[ -x "$1" ] && [ ! -d "$1" ] || { report ` + notExecutable + `; exit 126; } ;;
*) command -v -- "$1" >/dev/null || { report ` + noCommand + `; exit 127; } ;;
esac
[ "$tasks_merge" = false ] || exec 2>&1
report ` + started + `
exec "$@"`

// escape hides a bare colon from srun, which splits its whole command line there into the
// parts of a heterogeneous job. The prelude takes one + off the front of each word.
func escape(args []string) []string {
	words := slices.Clone(args)
	for i, word := range words {
		if word == ":" || strings.HasPrefix(word, "+") {
			words[i] = "+" + word
		}
	}
	return words
}

// What the prelude can report.
const (
	started       = "started"
	noDirectory   = "no-directory"
	noCommand     = "no-command"
	notExecutable = "not-executable"
)

type report struct {
	finding string
	job     task.Job
}

// Launch is one srun. Filter belongs to the goroutine that reads the output, and all else
// to the supervisor's own.
type Launch struct {
	*Job
	PID      int
	program  string
	hopeless string // why the job could never start, once that is known

	held   []byte // the start of a line of stdout that may be the report
	report atomic.Pointer[report]

	messages *os.File    // srun's own stderr
	said     chan string // the end of it, once srun is gone
}

// Hopeless reports whether a pending job asks for what it can never have, in which case Slurm
// would let it wait for ever. Asking srun --test-only beforehand would not do: that passes a
// time over the partition's limit, and refuses everything while the nodes are drained.
func (l *Launch) Hopeless(status Status) bool {
	limits := []string{"PartitionConfig", "PartitionNodeLimit", "PartitionTimeLimit", "BadConstraints"}
	lasting := slices.Contains(limits, status.Reason) || strings.Contains(status.Reason, "PerJob")
	// Of several partitions, the reason may hold for only one.
	if status.Pending() && lasting && !strings.Contains(status.partitions, ",") {
		l.hopeless = status.Reason
	}
	return l.hopeless != ""
}

// Start submits c as the job. mark is the setting in its environment that makes a process
// one of the task's on this machine; the command goes without it.
func (j *Job) Start(c proc.Command, mark string) (*Launch, error) {
	if err := checkInstalled(j.dir, j.env); err != nil {
		return nil, err
	}
	read, write, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer write.Close()
	l := &Launch{Job: j, program: c.Args[0], messages: read, said: make(chan string, 1)}
	markName, _, _ := strings.Cut(mark, "=")
	merge := strconv.FormatBool(c.Stdio[1] == c.Stdio[2])
	c.Args = slices.Concat([]string{"srun"}, j.options, []string{
		"--job-name=" + j.name, "--ntasks=1", "--export=ALL", "--chdir=/",
		"--error=/dev/fd/3", // srun opens it, and so keeps its own messages out of the command's stderr
		"/bin/sh", "-c", prelude, "sh", j.name, c.Dir, merge, markName,
	}, escape(c.Args))
	c.Env, c.Extra, c.Stdio[2] = j.env, []*os.File{c.Stdio[2]}, write
	if l.PID, err = proc.Start(c); err != nil {
		_ = read.Close()
		return nil, err
	}
	go l.listen()
	return l, nil
}

func (l *Launch) listen() {
	const kept = 1 << 10
	said, buf := "", make([]byte, kept)
	for {
		n, err := l.messages.Read(buf)
		said = textutil.Tail(said+string(buf[:n]), kept)
		if err != nil {
			l.said <- oneLine(said)
			return
		}
	}
}

// stderrTail returns the end of what srun said for itself. It may be called once.
func (l *Launch) stderrTail() string {
	defer l.messages.Close()
	_ = l.messages.SetReadDeadline(time.Now().Add(time.Second)) // something else may hold the pipe
	return <-l.said
}

// Filter takes the node's report out of the job's stdout, and says when it has just come.
// A site's task prolog may print ahead of it.
func (l *Launch) Filter(data []byte) (output []byte, reported bool) {
	if l.report.Load() != nil {
		return data, false
	}
	tag := []byte(l.name + " ")
	data = append(l.held, data...)
	before, rest, tagged := bytes.Cut(data, tag)
	line, after, whole := bytes.Cut(rest, []byte("\n"))
	if !tagged || !whole {
		end := bytes.LastIndexByte(data, '\n') + 1
		l.held = bytes.Clone(data[end:])
		return data[:end], false
	}
	var r report
	_, _ = fmt.Sscan(string(line), &r.finding, &r.job.ID, &r.job.Node) // a node may lack a name
	l.held = nil
	l.report.Store(&r)
	return slices.Concat(before, after), true
}

// Placed returns the job's id and node, or nil until the node has reported.
func (l *Launch) Placed() *task.Job {
	if r := l.report.Load(); r != nil {
		return &r.job
	}
	return nil
}
