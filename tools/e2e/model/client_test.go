package model

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"tasks/exec/proc"
	"tasks/taskfs/textutil"
	"tasks/tools/e2e/harness"
)

const (
	forever = 1000 * time.Second
	// recent is how many of the newest tasks the clients choose from, so that they meet.
	recent = 8
	// longestFuse is about as long as a command takes, so that kills land all through one.
	longestFuse = 15 * time.Millisecond
)

// client does one thing after another. It holds the model's lock except while a command runs.
type client struct {
	*model
	*rand.Rand
}

func (c client) oneIn(n int) bool { return c.IntN(n) == 0 }

func pick[T any](c client, choices ...T) T { return choices[c.IntN(len(choices))] }

func (c client) run() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.submit(nil)
	for range stepsPerClient {
		step := pick(c, c.submit, c.submit, c.submit, c.submit, c.submitBatch, c.replay, c.status, c.status, c.ls, c.wait,
			c.cancel, c.cancel, c.message, c.message, c.updates, c.remove)
		if c.oneIn(12) {
			step = pick(c, c.freeze, c.backUp)
		}
		step(pick(c, c.jobs[max(len(c.jobs)-recent, 0):]...))
		c.total.operations.Add(1)
		if !c.calm && c.oneIn(8) {
			c.strike()
		}
	}
}

// ask is call for a verb that names one task.
func (c client) ask(j *job, codes []int, args ...string) answer {
	a := c.call(j.owner, append(codes, 0, 66), append(args, j.id)...)
	if a.Code == 66 {
		c.seeUnknown(a.began, j)
	}
	return a
}

// strike kills a supervisor, a launcher or a worker, or tells a supervisor to exit.
func (c client) strike() {
	processes := c.world.Processes()
	c.Shuffle(len(processes), func(a, b int) { processes[a], processes[b] = processes[b], processes[a] })
	role := pick(c, "__supervise", "__supervise", "__", workerRole)
	for _, p := range processes {
		if args := harness.CommandLine(p); !strings.Contains(args, "\x00"+role) || strings.Contains(args, "--owner") {
			continue
		}
		if role == "__supervise" && leadsSession(p.PID) && c.oneIn(5) {
			c.told.Add(1)
			_ = proc.Signal(p, syscall.SIGTERM)
		} else if proc.Signal(p, syscall.SIGKILL) == nil {
			c.killed.Add(1)
			c.total.othersKilled.Add(1)
		}
		return
	}
}

// leadsSession tells a supervisor from its child, which has the same command line until its exec.
func leadsSession(pid int) bool {
	session, err := unix.Getsid(pid)
	return err == nil && session == pid
}

// origin picks where the next task comes from.
func (c client) origin() *submitter {
	if len(c.cast.sandboxed) > 0 && c.oneIn(6) {
		return pick(c, c.cast.onHost...).inFleetingSandbox(fmt.Sprintf("r%d-%d", c.round, len(c.jobs)))
	}
	return pick(c, c.cast.all()...)
}

func (c client) invent(owner string, from *submitter) *job {
	j := &job{
		id: fmt.Sprintf("r%d-%d", c.round, len(c.jobs)), owner: owner, queue: pick(c, "default", "default", "one", "two"),
		from: from, hooked: c.oneIn(3), delayed: c.oneIn(8), messages: map[int]string{},
		behaviour: behaviour{
			Lease: pick(c, "", "", "", "gpu"), Lasts: pick(c, 0, 0, 10*time.Millisecond, 40*time.Millisecond, forever),
			Exit: pick(c, 0, 0, 7), Stubborn: c.oneIn(4), Strays: c.oneIn(3), Reports: pick(c, "", "", byEnvelope, byEnvelope, byEmit),
		},
	}
	switch c.IntN(6) {
	case 0:
		j.timed = true
	case 1:
		j.retries = pick(c, 1, 2)
	case 2:
		j.Listens, j.Lasts = true, 0
	case 3:
		j.restart = pick(c, "on-failure", "always")
		j.retries = maxAttempts - 1
	}
	c.jobs = append(c.jobs, j)
	return j
}

// request is the job as a batch line, and as the arguments of run.
func (j *job) request() (line string, args []string) {
	encoded, _ := json.Marshal(j.behaviour)
	command := []string{self(), workerRole, string(encoded)}
	flag := func(when bool, name, value string) {
		if when {
			line, args = line+fmt.Sprintf("%q:%q,", name, value), append(args, "--"+name+"="+value)
		}
	}
	flag(true, "id", j.id)
	flag(true, "queue", j.queue)
	flag(true, "env", "QUEUE="+j.queue)
	flag(true, "grace", "20ms")
	flag(true, "retries", decimal(j.retries))
	flag(j.restart != "", "restart", j.restart)
	flag(j.restart != "", "backoff", "10ms")
	flag(j.restart == "always", "ready-cmd", "true")
	flag(j.Lease != "", "lease", j.Lease)
	flag(j.Listens, "interactive", "true")
	flag(j.delayed, "delay", "30ms")
	flag(j.timed, "timeout", "30ms")
	flag(j.Reports == byEnvelope, "agent", "envelope")
	flag(j.hooked, "on-finish", textutil.ShellLine([]string{"exec", self(), hookRole, j.id}))
	if j.parent != nil {
		flag(true, "parent", j.parent.id)
	}
	if j.after != nil {
		flag(true, "after", j.after.id)
	}
	list, _ := json.Marshal(command)
	return fmt.Sprintf(`{%s"command":%s}`+"\n", line, list), slices.Concat([]string{"run"}, args, command)
}

func (c client) submit(other *job) {
	j := c.invent(pick(c, owners()...), c.origin())
	j.removable = c.oneIn(2)
	if other != nil && other.owner == j.owner && c.oneIn(2) {
		*pick(c, &j.parent, &j.after) = other
	}
	c.admit(j)
}

func (c client) replay(j *job) {
	if !j.removable && j.batch == nil {
		c.admit(j)
	}
}

func (c client) admit(j *job) {
	codes := []int{0}
	if j.parent != nil || j.after != nil { // which may be unknown, or stopped
		codes = append(codes, 66, 69)
	}
	_, args := j.request()
	c.seeAdmission(j, c.invoke(invocation{from: j.from, owner: j.owner, codes: codes, args: args}))
}

func (c client) seeAdmission(j *job, a answer) {
	if a.Code == 0 {
		c.see(a.began, a.Field("@this"))
	} else if a.Code > 0 {
		c.seeUnknown(a.began, j) // a replay is never refused
	}
	if a.Field("admission").Str == "admitted" {
		j.admissions++
	}
}

func (c client) submitBatch(other *job) {
	from := c.origin()
	batch := []*job{c.invent(other.owner, from), c.invent(other.owner, from), c.invent(other.owner, from)}
	lines := ""
	for _, j := range batch {
		line, _ := j.request()
		j.batch, lines = batch, lines+line
	}
	c.seeAll(c.invoke(invocation{from: from, owner: other.owner, stdin: lines, codes: []int{0}, args: []string{"run", "--batch", "-"}}))
}

func (c client) seeAll(a answer) {
	if a.Code != -1 {
		for _, task := range a.Field("tasks").Array() {
			c.see(a.began, task)
		}
	}
}

func (c client) status(j *job) {
	if a := c.ask(j, nil, "status"); a.Code == 0 {
		c.see(a.began, a.Field("@this"))
	}
}

func (c client) ls(other *job) {
	a := c.call(other.owner, []int{0}, "ls", "--all")
	c.seeAll(a)
	for _, j := range c.jobs {
		if listed := a.Field(fmt.Sprintf("tasks.#(task_id==%q)", j.id)).Exists(); a.Code == 0 && j.owner == other.owner && !listed {
			c.seeUnknown(a.began, j)
		} else if listed && j.owner != other.owner {
			c.fail(j, "another owner sees it")
		}
	}
}

func (c client) wait(j *job) {
	codes := []int{7, 75, 124, 125, 130, 137}
	if !c.calm { // a kill may have left it, or one that it waits for, with no process in its sandbox
		codes = append(codes, 69)
	}
	a := c.ask(j, codes, "wait", "--timeout", "20ms")
	if result := a.Field("tasks.0.result"); a.Code != -1 && result.Exists() && a.Code != waitCode(result) {
		c.fail(j, "wait exited %d for %s", a.Code, result)
	}
	c.seeAll(a)
}

func (c client) cancel(j *job) {
	const outOfReach = "cannot be ended from this sandbox"
	var a answer
	waits := c.oneIn(2)
	if args := []string{"cancel", fmt.Sprint("--no-wait=", !waits), fmt.Sprint("--force=", c.oneIn(3))}; c.oneIn(8) {
		c.swept = append(c.swept, j.owner)
		a = c.call(j.owner, []int{0, 69}, append(args, "--all")...)
		if a.Code == 69 && !strings.Contains(a.Stdout, outOfReach) {
			c.fail(j, "cancel --all was refused: %s", a.Stdout)
		}
	} else {
		j.cancelAsked = true
		a = c.ask(j, []int{69}, args...)
	}
	switch {
	case a.Code != 69:
	case strings.Contains(a.Stdout, outOfReach):
		waits = false
	default:
		c.learn(j, &j.finished, "")
	}
	for _, id := range a.Field("cancelled_ids").Array() {
		stopped := c.find(id.Str)
		if stopped.finished.knownAt(a.began) || waits && c.hasProcesses(stopped) {
			c.fail(stopped, "cancel answered %s", a.Stdout)
		}
		c.learn(stopped, &stopped.stopped, "")
		// Behind a stopped lock holder the processes are gone, but the outcome is still to be stored.
		if waits && !a.Field("persistence_warning").Exists() {
			c.learn(stopped, &stopped.finished, "")
		}
	}
}

func (c client) message(j *job) {
	if i := slices.IndexFunc(c.jobs, func(j *job) bool { return j.Listens && j.finished.since == 0 }); i >= 0 && c.oneIn(2) {
		j = c.jobs[i]
	}
	text := fmt.Sprint("m", c.clock.Add(1))
	a := c.call(j.owner, []int{0, 66, 69}, "msg", j.id, text)
	if seq := int(a.Field("seq").Int()); a.Code == 0 && (j.finished.knownAt(a.began) || j.messages[seq] != "") {
		c.fail(j, "it took message %d", seq)
	} else if a.Code == 0 && j.Listens {
		j.messages[seq] = text
	}
}

func (c client) updates(other *job) {
	if a := c.call(other.owner, []int{0}, "updates"); a.Code == 0 {
		for _, id := range a.Field("tasks.#.task_id").Array() {
			j := c.find(id.Str)
			// One that met a stopped holder of the lock says that it could not mark them.
			if !strings.Contains(a.Stderr, "will be reported again") {
				j.reports++
			}
			c.learn(j, &j.finished, "")
		}
	}
}

func (c client) remove(j *job) {
	if !j.removable {
		return
	}
	j.removalAsked = true
	if a := c.ask(j, []int{69}, "rm"); a.Code == 0 {
		c.learn(j, &j.removed, "")
		if c.hasProcesses(j) {
			c.fail(j, "it was removed while it ran")
		}
	}
}
