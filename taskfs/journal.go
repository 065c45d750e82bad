package taskfs

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math/rand/v2"
	"path/filepath"

	"golang.org/x/sys/unix"

	"tasks/taskfs/disk"
)

// The journal is a header and a run of entries, little-endian:
//
//	header: generation u64, end u64, boot id padded with NULs to 64 bytes in all
//	entry:  generation u64, length u64, CRC-32 u32, committed u8, ops
//	op:     kind u8, offset u64, path length u32, data length u32, path, data
//
// Entries before end are done. A checkpoint picks a new generation, which voids
// every entry at once.
const (
	headerSize      = 64
	entryHeaderSize = 21
	opHeaderSize    = 17

	// The file grows in zeroed steps: syncing an overwrite is far quicker than
	// syncing an append, and the spare room lets prune commit on a full disk.
	journalStep = 64 << 10
)

type journal struct {
	disk.File
	generation uint64
	end        int64
	boot       string
}

type entry struct {
	ops       []op
	committed bool
	size      int64
}

var le = binary.LittleEndian

// openJournal reads the header. A journal that has none has generation 0.
func openJournal(path string, flags int) (*journal, error) {
	f, err := disk.Open(path, flags)
	if err != nil {
		return nil, err
	}
	j := &journal{File: f}
	header, err := f.ReadAt(make([]byte, headerSize), 0)
	if err != nil {
		f.Close()
		return nil, err
	}
	if len(header) == headerSize && int64(le.Uint64(header[8:])) >= headerSize {
		j.generation, j.end = le.Uint64(header), int64(le.Uint64(header[8:]))
		j.boot = string(bytes.TrimRight(header[16:], "\x00"))
	}
	return j, nil
}

func (r *Root) openJournalForWriting() (*journal, error) {
	j, err := openJournal(r.abs(journalFile), unix.O_RDWR)
	if errors.Is(err, unix.ENOENT) {
		j, err = openJournal(r.abs(journalFile), unix.O_RDWR|unix.O_CREAT)
	}
	return j, err
}

func (j *journal) header() []byte {
	header := make([]byte, headerSize)
	le.PutUint64(header, j.generation)
	le.PutUint64(header[8:], uint64(j.end))
	copy(header[16:], j.boot)
	return header
}

// reset voids all entries, then erases them: they hold -e values and messages.
func (j *journal) reset(boot string) error {
	j.generation, j.end, j.boot = rand.Uint64()|1, headerSize, boot
	// The header is synced first, or a power cut could leave half the old entries in force.
	return inOrder(
		func() error { return j.Write(j.header(), 0) },
		j.Sync,
		func() error { return j.Truncate(journalStep) },
		func() error { return j.Write(make([]byte, journalStep-headerSize), headerSize) },
	)
}

// begun reports whether an entry, whole or torn, starts at offset.
func (j *journal) begun(offset int64) bool {
	start, _ := j.ReadAt(make([]byte, 8), offset)
	return len(start) == 8 && le.Uint64(start) == j.generation
}

// begin writes an uncommitted entry at the end, and returns its size.
func (j *journal) begin(ops []op) (int64, error) {
	size := entryHeaderSize
	for _, o := range ops {
		size += opHeaderSize + len(o.path) + len(o.data)
	}
	buf := make([]byte, entryHeaderSize, size)
	for _, o := range ops {
		buf = le.AppendUint64(append(buf, byte(o.kind)), uint64(o.offset))
		buf = le.AppendUint32(le.AppendUint32(buf, uint32(len(o.path))), uint32(len(o.data)))
		buf = append(append(buf, o.path...), o.data...)
	}
	le.PutUint64(buf, j.generation)
	le.PutUint64(buf[8:], uint64(size-entryHeaderSize))
	le.PutUint32(buf[16:], crc32.ChecksumIEEE(buf[entryHeaderSize:]))
	if next := j.end + int64(size); next/journalStep > (j.end-1)/journalStep {
		buf = append(buf, make([]byte, journalStep-next%journalStep)...)
	}
	return int64(size), j.Write(buf, j.end)
}

// commit makes the entry at the end durable.
func (j *journal) commit() error {
	if err := j.Write([]byte{1}, j.end+entryHeaderSize-1); err != nil {
		return err
	}
	return j.Sync()
}

// uncommit takes back a commit whose sync failed.
func (j *journal) uncommit() error { return j.Write([]byte{0}, j.end+entryHeaderSize-1) }

// abandon erases the entry at the end.
func (j *journal) abandon() error { return j.Write(make([]byte, 8), j.end) }

// done moves the end past its entry.
func (j *journal) done(size int64) error {
	j.end += size
	return j.Write(j.header(), 0)
}

// entryAt returns nil unless a whole entry starts at offset.
func (j *journal) entryAt(offset int64) (*entry, error) {
	header, err := j.ReadAt(make([]byte, entryHeaderSize), offset)
	if err != nil || len(header) < entryHeaderSize || le.Uint64(header) != j.generation {
		return nil, err
	}
	length := le.Uint64(header[8:])
	if size, err := j.Size(); err != nil || length > uint64(size) {
		return nil, err
	}
	body, err := j.ReadAt(make([]byte, length), offset+entryHeaderSize)
	if err != nil || crc32.ChecksumIEEE(body) != le.Uint32(header[16:]) {
		return nil, err
	}
	ops, ok := decodeOps(body)
	if !ok {
		return nil, nil
	}
	return &entry{ops: ops, committed: header[entryHeaderSize-1] == 1, size: entryHeaderSize + int64(length)}, nil
}

func decodeOps(body []byte) (ops []op, ok bool) {
	for len(body) >= opHeaderSize {
		pathEnd := opHeaderSize + int64(le.Uint32(body[9:]))
		dataEnd := pathEnd + int64(le.Uint32(body[13:]))
		if dataEnd > int64(len(body)) || !isInside(string(body[opHeaderSize:pathEnd])) {
			return nil, false
		}
		ops = append(ops, op{opKind(body[0]), string(body[opHeaderSize:pathEnd]), int64(le.Uint64(body[1:])), body[pathEnd:dataEnd]})
		body = body[dataEnd:]
	}
	return ops, len(body) == 0
}

// isInside reports whether a path names something below the root.
func isInside(path string) bool { return filepath.IsLocal(path) && filepath.Clean(path) != "." }
