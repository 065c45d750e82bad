package taskfs

import (
	"bytes"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"tasks/taskfs/task"
)

// FuzzJournal decodes any bytes as the body of an entry. What it accepts stays inside the root,
// is written back as it came, and is not read again once a bit of it has flipped.
func FuzzJournal(f *testing.F) {
	seed := func(path string) []byte {
		body := le.AppendUint32(le.AppendUint32(le.AppendUint64([]byte{byte(opPut)}, 5), uint32(len(path))), 4)
		return append(body, path+"data"...)
	}
	for _, path := range []string{"tasks/a/b", "../out", "/etc", "", ".", "a/.."} {
		f.Add(append(seed("index/x"), seed(path)...), uint16(200))
	}
	j, err := openJournal(filepath.Join(f.TempDir(), journalFile), unix.O_RDWR|unix.O_CREAT)
	if err == nil {
		err = j.reset("boot")
	}
	if err != nil {
		f.Fatal(err)
	}
	defer j.Close()
	f.Fuzz(func(t *testing.T, body []byte, bit uint16) {
		ops, ok := decodeOps(body)
		if !ok || len(ops) == 0 {
			return
		}
		for _, o := range ops {
			if !strings.HasPrefix(filepath.Clean("/root/"+o.path), "/root/") {
				t.Fatalf("the path %q is not inside the root", o.path)
			}
		}
		size, err := j.begin(ops)
		if err != nil {
			t.Fatal(err)
		}
		stored, _ := j.ReadAt(make([]byte, size), j.end)
		if e, err := j.entryAt(j.end); e == nil || e.committed || e.size != size || !reflect.DeepEqual(e.ops, ops) || !bytes.Equal(stored[entryHeaderSize:], body) {
			t.Fatalf("%+v was read back as %+v, %v", ops, e, err)
		}
		at := int64(bit/8) % size
		if err := j.Write([]byte{stored[at] ^ 1<<(bit%8)}, j.end+at); err != nil {
			t.Fatal(err)
		}
		if e, err := j.entryAt(j.end); err != nil || e != nil && at != entryHeaderSize-1 { // that byte is the commit
			t.Fatalf("with byte %d damaged it reads %+v, %v", at, e, err)
		}
	})
}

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
		record.Start(task.Run{Token: "token", KillAt: task.Uptime(number), Grant: task.Grant{Slots: []int{0, int(number)}, HeldLeases: record.Leases}}, task.Moment{})
		members := entriesOf(record).members
		stored := members[slices.IndexFunc(members, func(m member) bool { return m.set == runningSet })].line
		run, ok := parseRunning(stored)
		if !ok || strings.Contains(stored, "\n") || !reflect.DeepEqual(run.Claim, record.Claim()) || run.Token != "token" || run.Overdue != record.Overdue() {
			t.Fatalf("%+v is stored as %q, and read as %+v", record.Claim(), stored, run)
		}
	})
}
