package task

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"tasks/taskfs/textutil"
)

// FuzzEnvelope checks that whatever a worker writes is stored as one line under its own identity.
func FuzzEnvelope(f *testing.F) {
	for _, seed := range []string{
		`{"version":1,"type":"turn.progress","payload":{"message":"m","done":1,"total":2}}`,
		`{"version":1,"type":"turn.result","payload":{"status":"failed","error":{"code":"shutdown"},"structured":[1]}}`,
		`{"version":1,"type":"x","Turn_ID":"other","ſeq":9,"seq":9,"mine":{"a":null}}`,
		`{"version":1,"type":"task.settled"}`, `{"version":2,"type":"x"}`, "{\"version\":1,\n\"type\":\"\xff\",\"payload\":[\n]}", `[[[[`,
	} {
		f.Add([]byte(seed))
	}
	now := time.Unix(1e9, 0).UTC()
	f.Fuzz(func(t *testing.T, input []byte) {
		event, ok := ParseEnvelope(input)
		if !ok {
			return
		}
		record := NewRecord("owner", "job", NewSpec(), now)
		line, err := event.Line(record, 7, now)
		if err != nil || !utf8.Valid(line) || bytes.IndexByte(line, '\n') != len(line)-1 {
			t.Fatalf("it is stored as %q, %v", line, err)
		}
		var e Envelope
		if err := json.Unmarshal(line, &e); err != nil || e.Version != Version || e.Type != event.Type || strings.HasPrefix(e.Type, "task.") ||
			e.Seq != 7 || e.MessageID != "job:7" || e.AgentID != "job" || e.TurnID != "job" || !e.Timestamp.Equal(now) {
			t.Fatalf("it is stored as %s, %v", line, err)
		}
		checkForgesNoStop(t, *record, event, now)
	})
}

func checkForgesNoStop(t *testing.T, record Record, event Event, now time.Time) {
	var update WorkerUpdate
	update.Add(event)
	if update.Report == nil {
		return
	}
	result, err := record.Settle(Ending{Exit: Exited(0), Report: *update.Report}, now)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := textutil.JSONLine(result); err != nil || result.Stopped() || result.Error != nil &&
		(result.Error.Code == CodeShutdown || result.Error.Code == CodeDeadline || utf8.RuneCountInString(result.Error.Message) > MaxFailureLength) {
		t.Fatalf("it settles as %+v, %v", result, err)
	}
}

// FuzzFileName checks that a name is one path element, and differs from others even where case is ignored.
func FuzzFileName(f *testing.F) {
	f.Add("Build", "build")
	f.Add("..", "../x")
	f.Add("\u212a", "k")
	f.Add("A", FileName("A"))
	f.Add("", strings.Repeat("é", 300))
	f.Fuzz(func(t *testing.T, a, b string) {
		name := FileName(a)
		if !filepath.IsLocal(name) || name[0] == '.' || strings.ContainsAny(name, "/ ,\n\x00") || len(name) > MaxNameLength {
			t.Fatalf("%q is filed as %q", a, name)
		}
		if a != b && strings.EqualFold(name, FileName(b)) {
			t.Fatalf("%q and %q are both filed as %q", a, b, name)
		}
	})
}
