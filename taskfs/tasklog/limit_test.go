package tasklog

import (
	"bytes"
	"testing"

	"golang.org/x/sys/unix"
)

// writeLimited writes under ulimit -f. The limit is the whole process's, so this is not parallel.
func writeLimited(t *testing.T, size uint64, write func(*Writer)) *Log {
	var old unix.Rlimit
	if err := unix.Getrlimit(unix.RLIMIT_FSIZE, &old); err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if err := unix.Setrlimit(unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: size, Max: old.Max}); err != nil {
		t.Fatal(err)
	}
	w := NewWriter(dir, 0)
	write(w)
	w.Close()
	if err := unix.Setrlimit(unix.RLIMIT_FSIZE, &old); err != nil {
		t.Fatal(err)
	}
	log, err := OpenOutput(dir)
	if err != nil {
		t.Fatal(err)
	}
	return log
}

func TestAFileThatMayNotGrowIsFollowedByAnother(t *testing.T) {
	var want, got [2][]byte
	log := writeLimited(t, 512, func(w *Writer) {
		for i := range 300 { // first the segment reaches the limit, then its list of flips
			stream, data := Stream(i%2), []byte{byte(i)}
			if i < 3 {
				data = bytes.Repeat(data, 1300)
			}
			w.Write(stream, data)
			want[stream] = append(want[stream], data...)
		}
	})
	err := log.Scan(0, log.End, func(chunk Chunk) error {
		got[chunk.Stream] = append(got[chunk.Stream], chunk.Data...)
		return nil
	})
	if err != nil || !bytes.Equal(got[Stdout], want[Stdout]) || !bytes.Equal(got[Stderr], want[Stderr]) {
		t.Errorf("read %d and %d bytes, want %d and %d: %v", len(got[Stdout]), len(got[Stderr]), len(want[Stdout]), len(want[Stderr]), err)
	}
}

func TestALimitOfNothingIsNamed(t *testing.T) {
	log := writeLimited(t, 0, func(w *Writer) { w.Write(Stdout, []byte("lost")) })
	if gaps := log.Gaps(0, log.End); len(gaps) != 1 || gaps[0] != (Gap{4, "writing failed (file too large)"}) {
		t.Errorf("the gaps are %v", gaps)
	}
}
