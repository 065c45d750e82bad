package taskfs

import (
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"tasks/taskfs/index"
	"tasks/taskfs/task"
)

// FuzzIndexLine checks that no line of the index leads out of the tasks' directory, and that a
// running task's line carries its claim whatever its names are.
func FuzzIndexLine(f *testing.F) {
	f.Add("1 default/job token 0 0 default 0  a,b ", "My Queue", "a,b c", int32(-3))
	f.Add("2 ../x", "q", "é", int32(0))
	f.Add("3 a/b/../..", "\n", " ", int32(1))
	f.Fuzz(func(t *testing.T, line, queue, lease string, number int32) {
		if run, ok := parseRunning(line); ok {
			if dir := taskDir(run.Key); filepath.Clean(dir) != dir || strings.Count(dir, "/") != 3 {
				t.Fatalf("%q leads to %q", line, dir)
			}
		}
		record := task.NewRecord(line, lease, task.Spec{Queue: queue, Priority: int(number), Leases: []string{lease, queue}}, time.Time{})
		record.Seq = 1
		if err := record.Start(task.Run{Token: "token", KillAt: task.Uptime(number), Grant: task.Grant{Slots: []int{0, int(number)}, HeldLeases: record.Leases}}, task.Moment{}); err != nil {
			t.Fatal(err)
		}
		members := entriesOf(record).Members
		stored := members[slices.IndexFunc(members, func(m index.Member) bool { return m.Set == runningSet })].Line
		run, ok := parseRunning(stored)
		if !ok || strings.Contains(stored, "\n") || !reflect.DeepEqual(run.Claim, record.Claim()) || run.Token != "token" || run.Overdue != record.Overdue() {
			t.Fatalf("%+v is stored as %q, and read as %+v", record.Claim(), stored, run)
		}
	})
}
