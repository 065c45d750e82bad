package tasklog

import (
	"os"
	"testing"
	"time"

	"tasks/taskfs/disk"
)

var epoch = time.Date(2031, 7, 1, 12, 0, 0, 0, time.UTC)

// stoppedClock is for tests of the cap that times would disturb.
func stoppedClock() time.Time { return epoch }

// writeTimed writes a byte at each of some times after the epoch.
func writeTimed(t *testing.T, dir string, limit int64, times []time.Duration) *Log {
	w := NewWriter(dir, limit)
	for _, at := range times {
		w.Clock = func() time.Time { return epoch.Add(at) }
		w.Write(Stdout, []byte("\n"))
	}
	w.Close()
	log, err := OpenOutput(dir)
	if err != nil {
		t.Fatal(err)
	}
	log.History = History{Limit: limit, Written: log.End}
	return log
}

func every(interval time.Duration, n int) (times []time.Duration) {
	for i := range n {
		times = append(times, time.Duration(i)*interval)
	}
	return times
}

func expectTimes(t *testing.T, log *Log, times []time.Duration) {
	t.Helper()
	timeline := log.Timeline()
	for offset, at := range times {
		got := timeline.At(int64(offset))
		if log.Missing(int64(offset), int64(offset)+1) > 0 {
			continue
		}
		if early := epoch.Add(at).Sub(got); early < 0 || early >= stampInterval {
			t.Fatalf("byte %d came after %v, and is dated %v", offset, at, got.Sub(epoch))
		}
	}
}

func TestEachByteIsDatedWithinTheInterval(t *testing.T) {
	times := every(1700*time.Microsecond, 3*3*stampWindow)
	times = append(times, -time.Hour, -time.Hour+time.Second) // the clock is set back
	expectTimes(t, writeTimed(t, t.TempDir(), 0, times), times)
}

func TestTimesCountTowardTheCap(t *testing.T) {
	const limit = 8 << 10
	dir := t.TempDir()
	times := every(time.Second, 3000)
	log := writeTimed(t, dir, limit, times)

	var onDisk int64
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		size, _ := disk.Size(dir + "/" + entry.Name())
		onDisk += size
	}
	if onDisk > limit+tailShare*stampSize || onDisk < limit*3/4 {
		t.Errorf("%d bytes are on the disk, want about %d", onDisk, limit)
	}
	if gaps := log.Gaps(0, log.End); len(gaps) != 1 || gaps[0].Cause != Capped {
		t.Errorf("the gaps are %v", gaps)
	}
	expectTimes(t, log, times)
}

func TestTimesGoOnWhenTheirFileMayNotGrow(t *testing.T) {
	times := every(time.Second, 100)
	log := writeLimited(t, 512, func(w *Writer) {
		for _, at := range times {
			w.Clock = func() time.Time { return epoch.Add(at) }
			w.Write(Stdout, []byte("\n"))
		}
	})
	if missing := log.Missing(0, 100); missing != 0 {
		t.Errorf("%d bytes are missing", missing)
	}
	expectTimes(t, log, times)
}

func TestOutputIsKeptWhenItsTimeCannotBe(t *testing.T) {
	dir := t.TempDir()
	if err := os.Mkdir(dir+"/output.times", 0o700); err != nil {
		t.Fatal(err)
	}
	log := writeTimed(t, dir, 0, every(time.Second, 2))
	expectOutput(t, dir, "0:")
	if at := log.Timeline().At(1); log.End != 2 || !at.IsZero() {
		t.Errorf("of %d bytes, the last is dated %v", log.End, at)
	}
}

// BenchmarkWriteLine shows what times cost where that is most: the stopped clock needs only one stamp.
func BenchmarkWriteLine(b *testing.B) {
	for name, clock := range map[string]func() time.Time{"dated": time.Now, "undated": stoppedClock} {
		b.Run(name, func(b *testing.B) {
			w := NewWriter(b.TempDir(), 0)
			defer w.Close()
			w.Clock = clock
			for b.Loop() {
				w.Write(Stdout, []byte("line 123456\n"))
			}
		})
	}
}
