package taskfs

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"tasks/taskfs/index"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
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

// FuzzRecordJSON checks that a record is read and written as the first release does it, with
// encoding/json.
func FuzzRecordJSON(f *testing.F) {
	f.Add(`{"task_id":"a","command":["<a> \u2028 \"é\"",{"base64":"/w=="}],"grace":"10s","meta":{"b":"1","a":"&"},"created_at":"2026-01-02T03:04:05.678Z"}`)
	f.Add(`{"run":{"token":"t","slots":[0],"pid":7,"listeners":[]},"stop":null,"inbox":{},"agent":{},"after":[{}],"retries":0}`)
	f.Add(`{"Task_ID":"a","task_id":"b","seq":1,"seq":2,"later":true,"name":"\ud800"}`)
	f.Add(`{"seq":1.5}`)
	f.Add(`{} {}`)
	f.Fuzz(func(t *testing.T, text string) {
		var got, want task.Record
		_, err := textutil.ParseJSON([]byte(text), &got)
		wantErr := json.Unmarshal([]byte(text), &want)
		if (err == nil) != (wantErr == nil) {
			t.Fatalf("%s gives the error %v, want %v", text, err, wantErr)
		}
		if err != nil {
			return
		}
		var wantLine bytes.Buffer
		encoder := json.NewEncoder(&wantLine)
		encoder.SetEscapeHTML(false)
		wantErr = encoder.Encode(&want)
		line, err := textutil.JSONLine(&got)
		if (err == nil) != (wantErr == nil) || !bytes.Equal(line, wantLine.Bytes()) {
			t.Fatalf("%s is written as %s (%v), want %s (%v)", text, line, err, &wantLine, wantErr)
		}
	})
}
