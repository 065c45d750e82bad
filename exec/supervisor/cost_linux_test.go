package supervisor_test

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"sync/atomic"
	"testing"

	"tasks/exec/proc"
	"tasks/taskfs/task"
	"tasks/taskfs/units"
	"tasks/tools/e2e/harness"
)

// sumStatus adds up the numbers that /proc gives under a key, for processes or threads.
func sumStatus(t *testing.T, key string, dirs ...string) (sum int) {
	t.Helper()
	for _, dir := range dirs {
		status, err := os.ReadFile(dir + "/status")
		must(t, err)
		for _, match := range regexp.MustCompile(key+`:\s+(\d+)`).FindAllSubmatch(status, -1) {
			n, _ := strconv.Atoi(string(match[1]))
			sum += n
		}
	}
	if sum == 0 {
		t.Skipf("/proc does not report %s", key)
	}
	return sum
}

// It has all that might tempt it to poll: two pipes, an inbox, deadlines, a bound process
// and a waiter.
func TestIdleSupervisorNeverWakes(t *testing.T) {
	w := newWorld(t)
	w.Tasks(t, "run", "--id", "job", "-i", "--timeout", "1h", "--idle-timeout", "1h", "--bind-pid", strconv.Itoa(os.Getpid()), "--", "cat")
	w.Tasks(t, "msg", "job", "hello", "--wait")
	_, supervisor := processes(t, w, "job")
	wakeups := func() int { return sumStatus(t, "ctxt_switches", threads(supervisor)...) }
	staysAsleepFor := func(span string) func() bool {
		return func() bool {
			before := wakeups()
			return w.Try("wait", "job", "--timeout", span).Code == 75 && wakeups() == before
		}
	}
	await(t, "the supervisor to come to rest", staysAsleepFor("100ms"))
	await(t, "a spell with no wakeup", staysAsleepFor("2.1s"))
}

// counter is a reader of output that only counts it.
type counter struct{ atomic.Int64 }

func (c *counter) Write(data []byte) (int, error) {
	c.Add(int64(len(data)))
	return len(data), nil
}

func TestMemoryDoesNotGrowWithOutput(t *testing.T) {
	const little, much, slack = 1 << 10, 64 << 20, 8 << 20
	if harness.Racing() {
		t.Skip("the race detector's own memory grows")
	}
	w := newWorld(t)
	watched, received := map[string]task.Process{}, []*counter{}
	read := func(name string, args ...string) {
		cmd, count := w.Command(t.Context(), args...), &counter{}
		cmd.Stdout, cmd.Stderr = count, count
		must(t, cmd.Start())
		t.Cleanup(func() { _ = cmd.Wait() })
		watched[name], _ = proc.Identify(cmd.Process.Pid)
		received = append(received, count)
	}
	// One endless line, half of it on each stream.
	read("run --wait", "run", "--id", "job", "--wait", "-i", "-c", `while read n; do head -c $n /dev/zero; head -c $n /dev/zero >&2; done`)
	await(t, "the task", func() bool { return w.Try("status", "job").Code == 0 })
	read("output -f", "output", "job", "-f")
	_, watched["the supervisor"] = processes(t, w, "job")

	total := int64(0)
	peaksAfter := func(size int64) map[string]int {
		w.Tasks(t, "msg", "job", fmt.Sprint(size/2))
		total += size
		for _, count := range received {
			await(t, "the output", func() bool { return count.Load() == total })
		}
		peaks := map[string]int{}
		for name, p := range watched {
			peaks[name] = sumStatus(t, "VmHWM", fmt.Sprint("/proc/", p.PID)) << 10
		}
		return peaks
	}
	before := peaksAfter(little)
	for name, peak := range peaksAfter(much) {
		t.Logf("%s: %s, then %s", name, units.Size(before[name]), units.Size(peak))
		if peak > before[name]+slack {
			t.Errorf("%s grew by more than %s", name, units.Size(slack))
		}
	}
}
