package tasklog

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"tasks/taskfs/disk"
)

func TestChangesOfStreamCountTowardTheCap(t *testing.T) {
	const limit, written = 128 << 10, 40_000
	dir := t.TempDir()
	w := NewWriter(dir, limit)
	w.Clock = stoppedClock
	for i := range written {
		w.Write(Stream(i%2), []byte{"oe"[i%2]})
	}
	w.Close()

	var onDisk int64
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		size, _ := disk.Size(dir + "/" + entry.Name())
		onDisk += size
	}
	if most := int64(limit + tailShare*disk.BlockSize); onDisk > most || onDisk < limit*3/4 {
		t.Errorf("%d bytes are on the disk, want about %d and at most %d", onDisk, limit, most)
	}
	log, err := OpenOutput(dir)
	if err != nil || log.End != written || log.Missing(0, 1) != 0 || log.Missing(written-1, written) != 0 {
		t.Fatalf("the start or the end was not kept: %+v, %v", log, err)
	}
	err = log.Scan(0, log.End, func(chunk Chunk) error {
		if chunk.Missing == 0 && string(chunk.Data) != "oe"[chunk.Stream:chunk.Stream+1] {
			t.Fatalf("at %d, stream %d has %q", chunk.Offset, chunk.Stream, chunk.Data)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

// transcript shows a log's runs as STREAM:TEXT, and its gaps as [LENGTH].
func transcript(t *testing.T, log *Log) string {
	var text strings.Builder
	scanInOrder(t, log, log.Start, log.End, func(c Chunk) {
		if c.Missing > 0 {
			fmt.Fprintf(&text, "[%d] ", c.Missing)
		} else {
			fmt.Fprintf(&text, "%d:%s ", c.Stream, c.Data)
		}
	})
	return strings.TrimSpace(text.String())
}

func expectOutput(t *testing.T, dir, want string) {
	t.Helper()
	log, err := OpenOutput(dir)
	if err != nil {
		t.Fatal(err)
	}
	if got := transcript(t, log); got != want {
		t.Errorf("the log reads %q, want %q", got, want)
	}
}

func TestTheCapKeepsTheHeadAndTheTail(t *testing.T) {
	dir := t.TempDir()
	w := NewWriter(dir, 16)
	w.Clock = stoppedClock
	w.Write(Stdout, []byte("abcdefghijklmnopqrstuvwx"))
	w.Write(Stderr, []byte("yz"))
	w.Close()
	expectOutput(t, dir, "0:abcd [10] 0:op 0:qr 0:st 0:uv 0:wx 1:yz")
}

func TestAFailedWriteBecomesAGap(t *testing.T) {
	dir := t.TempDir() + "/late"
	w := NewWriter(dir, 0)
	w.Write(Stdout, []byte("lost"))
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	w.Write(Stderr, []byte("kept"))
	w.Close()
	expectOutput(t, dir, "[4] 1:kept")
}

func TestOnlyTheNewestAnswerCounts(t *testing.T) {
	dir := t.TempDir()
	files := map[string]string{"answer.log": "old", "answer.3.log": "new", "answer.09.log": "stray", "output.log": "out"}
	for name, text := range files {
		if err := disk.WriteFile(dir+"/"+name, []byte(text), false); err != nil {
			t.Fatal(err)
		}
	}
	output, answer, err := OpenListed(dir, slices.Collect(maps.Keys(files)))
	if err != nil {
		t.Fatal(err)
	}
	if transcript(t, output) != "0:out" || transcript(t, answer) != "0:new" || answer.Start != 3 {
		t.Errorf("the output is %+v, and the answer %+v", output, answer)
	}
}
