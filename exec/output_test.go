package exec

import (
	"bytes"
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"

	"tasks/exec/output"
	"tasks/taskfs"
	"tasks/taskfs/task"
	"tasks/taskfs/tasklog"
	"tasks/taskfs/textutil"
	"tasks/taskfs/units"
)

// logModel is a task's log, beside a copy of all that was written to it.
type logModel struct {
	m      *Manager
	key    task.Key
	writer *tasklog.Writer
	limit  int

	data    []byte
	streams []tasklog.Stream // of each byte
	unsent  [2][]byte        // the rest of a character that a write cut
	taken   [2]int           // how far --new has read each stream

	gapStart, gapEnd int
}

// TestLogAgainstModel writes two streams under a cap, and reads them in every way.
// -rapid.seed chooses other runs.
func TestLogAgainstModel(t *testing.T) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		_ = seed.Set("1")
	}
	// Its tasks stay in a paused queue, so that the test is the only writer.
	m, err := Open(Options{Dir: filepath.Join(t.TempDir(), "root")})
	if err == nil {
		_, err = m.Queues.Pause(task.DefaultQueue, true)
	}
	if err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		l := newLogModel(t, m)
		defer l.writer.Close()
		t.Repeat(map[string]func(*rapid.T){
			"write": l.write, "write more": l.write, "head": l.head, "tail": l.tail,
			"max-bytes": l.lastBytes, "since": l.pages, "new": l.news,
		})
	})
}

func newLogModel(t *rapid.T, m *Manager) *logModel {
	l := &logModel{m: m, limit: rapid.OneOf(rapid.Just(0), rapid.IntRange(1, 200), rapid.IntRange(200, 400_000)).Draw(t, "cap")}
	spec := task.NewSpec()
	spec.Command, spec.MaxOutput = task.ShellCommand("true"), units.Size(l.limit)
	spec.ApplyDefaults(task.Config{})
	record := task.NewRecord(m.Owner(), strconv.FormatUint(rand.Uint64(), 16), spec, time.Now())
	// Not by Submit, which would start this test's binary as a launcher.
	err := m.root.Update(func(tx *taskfs.Tx) error {
		tx.Add(record)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	l.key, l.writer = record.Key(), m.root.Dir(record.Key()).Logs().NewWriter(record.MaxOutput)
	l.writer.Clock = func() time.Time { return record.CreatedAt } // times would count toward the cap
	return l
}

func (l *logModel) write(t *rapid.T) {
	stream := rapid.SampledFrom([]tasklog.Stream{tasklog.Stdout, tasklog.Stderr}).Draw(t, "stream")
	pieces := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "bc", "\n", "\r\n", "é", "€", "𝄞", "\xff"}), 1, 12).Draw(t, "text")
	times := rapid.SampledFrom([]int{1, 1, 1, 1, 1, 3, 20, 5000}).Draw(t, "times") // past the readers' windows
	data := slices.Concat(l.unsent[stream], bytes.Repeat([]byte(strings.Join(pieces, "")), times))
	cut := max(len(data)-rapid.IntRange(0, 3).Draw(t, "held back"), 1)
	data, l.unsent[stream] = data[:cut], data[cut:]
	l.writer.Write(stream, data)
	l.data, l.streams = append(l.data, data...), append(l.streams, slices.Repeat([]tasklog.Stream{stream}, len(data))...)
	l.findGap(t)
	l.checkCap(t)
}

// findGap reads the whole log. The writer chooses what to drop, and all else is fixed.
func (l *logModel) findGap(t *rapid.T) {
	var got [2]bytes.Buffer
	l.gapStart, l.gapEnd = 0, 0
	err := l.excerpt(t, output.NewQuery()).Copy(output.Destination{Stdout: &got[0], Stderr: &got[1], Gap: func(gap tasklog.Gap) {
		if gap.Cause != tasklog.Capped {
			t.Fatalf("%d bytes are blamed on: %s", gap.Bytes, gap.Cause)
		}
		missing := gap.Bytes
		if l.gapEnd != 0 {
			t.Fatal("a second gap")
		}
		l.gapStart = got[0].Len() + got[1].Len()
		l.gapEnd = l.gapStart + int(missing)
	}})
	if err != nil {
		t.Fatal(err)
	}
	expectText(t, got[0].String(), l.kept(output.Query{Stdout: true}, [2]int{}, len(l.data)))
	expectText(t, got[1].String(), l.kept(output.Query{Stderr: true}, [2]int{}, len(l.data)))
}

func (l *logModel) checkCap(t *rapid.T) {
	segments, _ := filepath.Glob(l.m.root.Dir(l.key).Path() + "/output*.log")
	onDisk := 0
	for _, path := range segments {
		if info, err := os.Stat(path); err == nil {
			onDisk += int(info.Size())
		}
	}
	switch capped := l.limit != 0 && len(l.data) > l.limit; {
	case onDisk != len(l.data)-(l.gapEnd-l.gapStart):
		t.Fatalf("%d bytes on the disk, of %d less %d to %d", onDisk, len(l.data), l.gapStart, l.gapEnd)
	case !capped && l.gapEnd != 0:
		t.Fatal("output was dropped below the cap")
	case capped && (onDisk > l.limit || onDisk < l.limit*3/4 || l.gapStart < l.limit/4 || l.gapEnd == len(l.data)):
		t.Fatalf("kept %d bytes of %d, without %d to %d", onDisk, len(l.data), l.gapStart, l.gapEnd)
	}
}

// kept is what a query's streams hold, each from its own offset, up to another.
func (l *logModel) kept(query output.Query, from [2]int, to int) string {
	var text []byte
	for i := min(from[0], from[1]); i < to; i++ {
		if stream := l.streams[i]; query.Wants(stream) && i >= from[stream] && (i < l.gapStart || i >= l.gapEnd) {
			text = append(text, l.data[i])
		}
	}
	return string(text)
}

// joined is kept for a reader of whole characters, to whom each arrives with its last byte.
func (l *logModel) joined(query output.Query, from [2]int, to int) string {
	var text []byte
	var held [2][]byte
	release := func(stream tasklog.Stream, at, n int) {
		if query.Wants(stream) && at >= from[stream] {
			text = append(text, held[stream][:n]...)
		}
		held[stream] = held[stream][n:]
	}
	for i := range to {
		if i >= l.gapStart && i < l.gapEnd {
			release(tasklog.Stdout, i, len(held[tasklog.Stdout]))
			release(tasklog.Stderr, i, len(held[tasklog.Stderr]))
			continue
		}
		stream := l.streams[i]
		held[stream] = append(held[stream], l.data[i])
		for len(held[stream]) > 0 && utf8.FullRune(held[stream]) {
			_, size := utf8.DecodeRune(held[stream])
			release(stream, i, size)
		}
	}
	return string(text)
}

// drawQuery chooses streams, and returns all that they hold.
func (l *logModel) drawQuery(t *rapid.T) (query output.Query, whole string) {
	query = output.NewQuery()
	only := rapid.SampledFrom([]string{"", "stdout", "stderr"}).Draw(t, "only")
	query.Stdout, query.Stderr = only != "stderr", only != "stdout"
	return query, l.kept(query, [2]int{}, len(l.data))
}

func (l *logModel) excerpt(t *rapid.T, query output.Query) *Excerpt {
	excerpt, err := l.m.Output.Read(l.key, query)
	if err != nil {
		t.Fatal(err)
	}
	return excerpt
}

func (l *logModel) read(t *rapid.T, query output.Query) *Page {
	page, err := l.excerpt(t, query).Page()
	if err != nil {
		t.Fatal(err)
	}
	return page
}

func expectText(t *rapid.T, got, want string) {
	t.Helper()
	if got != want {
		t.Fatalf("got %d bytes, %.200q, want %d, %.200q", len(got), got, len(want), want)
	}
}

func (l *logModel) expectPart(t *rapid.T, page *Page, want, whole string) {
	t.Helper()
	expectText(t, page.Output, want)
	if dropped := l.gapEnd - l.gapStart; page.Truncated != (want != whole || dropped > 0) || int(page.DroppedBytes) != dropped {
		t.Fatalf("truncated is %v, with %d bytes dropped", page.Truncated, page.DroppedBytes)
	}
}

func drawCount(t *rapid.T, label string, least int) int {
	return rapid.OneOf(rapid.IntRange(least, 12), rapid.IntRange(least, 100_000)).Draw(t, label)
}

func (l *logModel) head(t *rapid.T) {
	query, whole := l.drawQuery(t)
	query.Head = drawCount(t, "lines", 0)
	lines := slices.Collect(strings.Lines(whole))
	l.expectPart(t, l.read(t, query), strings.Join(lines[:min(query.Head, len(lines))], ""), whole)
}

func (l *logModel) tail(t *rapid.T) {
	query, whole := l.drawQuery(t)
	query.Tail = drawCount(t, "lines", 0)
	lines := slices.Collect(strings.Lines(whole))
	l.expectPart(t, l.read(t, query), strings.Join(lines[max(len(lines)-query.Tail, 0):], ""), whole)
}

func (l *logModel) lastBytes(t *rapid.T) {
	query, whole := l.drawQuery(t)
	size := drawCount(t, "bytes", 1)
	query.MaxBytes = units.Size(size)
	page := l.read(t, query)
	if n := len(page.Output); n > min(size, len(whole)) || n <= min(size, len(whole))-utf8.UTFMax {
		t.Fatalf("got %d bytes of %d", n, len(whole))
	}
	l.expectPart(t, page, whole[len(whole)-len(page.Output):], whole)
}

// expectPage checks a page that a reader will come back from, and reports whether it is the last.
func (l *logModel) expectPage(t *rapid.T, query output.Query, from [2]int, page *Page) (last bool) {
	cursor := int(page.NextCursor)
	expectText(t, page.Output, l.joined(query, from, cursor))
	if query.MaxBytes != units.Unset && len(page.Output) > max(int(query.MaxBytes), utf8.UTFMax) {
		t.Fatalf("a page of %d bytes", len(page.Output))
	}
	for i := max(cursor-utf8.UTFMax+1, 0); i < cursor; i++ {
		_, size := utf8.DecodeRune(l.data[i:])
		intact := i >= l.gapEnd || i+size <= l.gapStart
		together := !slices.Contains(l.streams[i:min(i+utf8.UTFMax, len(l.streams))], 1-l.streams[i])
		if intact && together && i >= max(from[0], from[1]) && (i+size > cursor || i >= l.gapEnd && !utf8.FullRune(l.data[i:])) {
			t.Fatalf("the cursor %d splits the character at %d", cursor, i)
		}
	}
	last = cursor >= len(l.data)-textutil.Unfinished(l.data)
	if !last && (query.MaxBytes == units.Unset || cursor <= min(from[0], from[1])) {
		t.Fatalf("stuck at %d of %d", cursor, len(l.data))
	}
	return last
}

func (l *logModel) pages(t *rapid.T) {
	query, _ := l.drawQuery(t)
	query.WholeCharacters, query.MaxBytes = true, units.Size(drawCount(t, "page", 1))
	query.Since = int64(rapid.IntRange(0, len(l.data)).Draw(t, "since"))
	for range 8 {
		page, from := l.read(t, query), int(query.Since)
		if dropped := max(min(int(page.NextCursor), l.gapEnd)-max(from, l.gapStart), 0); int(page.DroppedBytes) != dropped {
			t.Fatalf("%d bytes dropped from %d to %d, want %d", page.DroppedBytes, from, page.NextCursor, dropped)
		}
		if l.expectPage(t, query, [2]int{from, from}, page) {
			return
		}
		query.Since = page.NextCursor
	}
}

func (l *logModel) news(t *rapid.T) {
	query, _ := l.drawQuery(t)
	if query.New = true; rapid.Bool().Draw(t, "paged") {
		query.MaxBytes = units.Size(drawCount(t, "page", 1))
	}
	page := l.read(t, query)
	l.expectPage(t, query, l.taken, page)
	for stream := range l.taken {
		if query.Wants(tasklog.Stream(stream)) {
			l.taken[stream] = max(l.taken[stream], int(page.NextCursor))
		}
	}
}
