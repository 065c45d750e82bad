package tasklog

import (
	"os"
	"testing"

	"tasks/taskfs/disk"
)

func TestChangesOfStreamCountTowardTheCap(t *testing.T) {
	const limit, written = 128 << 10, 40_000
	dir := t.TempDir()
	w := NewWriter(dir, limit)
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
