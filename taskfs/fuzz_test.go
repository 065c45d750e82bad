package taskfs

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"tasks/taskfs/task"
	"tasks/taskfs/units"
)

// scanInOrder checks that a scan accounts for each offset once, and passes on the kept bytes.
func scanInOrder(t *testing.T, log *Log, from, to int64, kept func(Chunk)) (missing int64) {
	next := from
	err := log.Scan(from, to, func(c Chunk) error {
		if c.Offset != next || (len(c.Data) == 0) == (c.Missing == 0) || c.Missing < 0 {
			t.Fatalf("at %d came %+v", next, c)
		}
		next, missing = next+int64(len(c.Data))+c.Missing, missing+c.Missing
		kept(c)
		return nil
	})
	if err != nil || next != to {
		t.Fatalf("a scan from %d to %d reached %d, %v", from, to, next, err)
	}
	return missing
}

// FuzzLog writes a capped log, a byte of the plan for each write, and reads it back.
func FuzzLog(f *testing.F) {
	f.Add([]byte{2, 3, 200, 9, 8}, uint16(0), uint16(3))
	f.Add([]byte{255, 254, 7, 6, 99, 1}, uint16(64), uint16(0))
	f.Add([]byte{9, 8, 9}, uint16(1), uint16(2))
	f.Fuzz(func(t *testing.T, plan []byte, limit, start uint16) {
		writer := (&Root{}).NewLogWriter(&task.Record{Spec: task.Spec{MaxOutput: units.Size(limit)}})
		writer.dir = t.TempDir()
		var written []byte
		var streams []Stream
		for _, step := range plan[:min(len(plan), 32)] {
			before := len(written)
			for range step / 2 {
				written, streams = append(written, byte(len(written)%251)), append(streams, Stream(step%2))
			}
			writer.Write(Stream(step%2), written[before:])
		}
		writer.Close()
		log, err := openLog(writer.dir, outputLog)
		end := int64(len(written))
		if err != nil || log.End != end {
			t.Fatalf("%d bytes were written, and the log is %+v, %v", end, log, err)
		}
		from := int64(start) % (end + 1)
		missing := scanInOrder(t, log, from, end, func(c Chunk) {
			to := c.Offset + int64(len(c.Data))
			if !bytes.Equal(c.Data, written[c.Offset:to]) || slices.Contains(streams[c.Offset:to], 1-c.Stream) {
				t.Fatalf("%+v is not what was written", c)
			}
		})
		kept, fits := end-log.Missing(0, end), limit == 0 || end <= int64(limit)
		if missing != log.Missing(from, end) || fits && kept != end || !fits && (kept > int64(limit) || kept < int64(limit)/2 || log.Missing(end-1, end) > 0) {
			t.Fatalf("of %d bytes %d are kept under a cap of %d, and %d are missing from %d on", end, kept, limit, missing, from)
		}
	})
}

// FuzzLogIndex checks that no damage to a log's index of streams costs a byte of output.
func FuzzLogIndex(f *testing.F) {
	f.Add(le.AppendUint64(le.AppendUint64(nil, 2), 5), uint8(0))
	f.Add(le.AppendUint64(le.AppendUint64(nil, 9), 1<<63), uint8(3))
	f.Add([]byte("torn"), uint8(1))
	const output = "0123456789abcdefghijklmnopqrstuvwxyz"
	path := filepath.Join(f.TempDir(), segmentName(outputLog, 0))
	if err := os.WriteFile(path, []byte(output), fileMode); err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, flips []byte, start uint8) {
		if err := os.WriteFile(streamsPath(path), flips, fileMode); err != nil {
			t.Fatal(err)
		}
		log, err := openLog(filepath.Dir(path), outputLog)
		if err != nil {
			t.Fatal(err)
		}
		var read []byte
		from := int64(start) % log.End
		scanInOrder(t, log, from, log.End, func(c Chunk) { read = append(read, c.Data...) })
		if string(read) != output[from:] {
			t.Fatalf("from %d it reads %q", from, read)
		}
	})
}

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
	defer j.close()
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
		stored, _ := j.readAt(make([]byte, size), j.end)
		if e, err := j.entryAt(j.end); e == nil || e.committed || e.size != size || !reflect.DeepEqual(e.ops, ops) || !bytes.Equal(stored[entryHeaderSize:], body) {
			t.Fatalf("%+v was read back as %+v, %v", ops, e, err)
		}
		at := int64(bit/8) % size
		if err := j.write([]byte{stored[at] ^ 1<<(bit%8)}, j.end+at); err != nil {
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
