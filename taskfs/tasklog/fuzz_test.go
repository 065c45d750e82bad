package tasklog

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"tasks/taskfs/disk"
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
		writer := NewWriter(t.TempDir(), int64(limit))
		writer.Clock = stoppedClock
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
		log, err := OpenOutput(writer.dir)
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
	f.Add(binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, 2), 5), uint8(0))
	f.Add(binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, 9), 1<<63), uint8(3))
	f.Add([]byte("torn"), uint8(1))
	const output = "0123456789abcdefghijklmnopqrstuvwxyz"
	path := filepath.Join(f.TempDir(), segmentName(outputLog, 0))
	if err := os.WriteFile(path, []byte(output), disk.FileMode); err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, flips []byte, start uint8) {
		if err := os.WriteFile(streamsPath(path), flips, disk.FileMode); err != nil {
			t.Fatal(err)
		}
		log, err := OpenOutput(filepath.Dir(path))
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
