package journal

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

// The file is a header and a run of entries, little-endian:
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
	growthStep = 64 << 10
)

// file is the journal on disk, and its header as last read or written.
type file struct {
	disk.File
	generation uint64
	end        int64
	boot       string
}

type entry struct {
	ops       []Op
	committed bool
	size      int64
}

var le = binary.LittleEndian

// openFile reads the header. A file that has none has generation 0.
func openFile(path string, flags int) (*file, error) {
	raw, err := disk.Open(path, flags)
	if err != nil {
		return nil, err
	}
	f := &file{File: raw}
	header, err := f.ReadAt(make([]byte, headerSize), 0)
	if err != nil {
		f.Close()
		return nil, err
	}
	if len(header) == headerSize && int64(le.Uint64(header[8:])) >= headerSize {
		f.generation = le.Uint64(header)
		f.end = int64(le.Uint64(header[8:]))
		f.boot = string(bytes.TrimRight(header[16:], "\x00"))
	}
	return f, nil
}

func (f *file) header() []byte {
	header := make([]byte, headerSize)
	le.PutUint64(header, f.generation)
	le.PutUint64(header[8:], uint64(f.end))
	copy(header[16:], f.boot)
	return header
}

func newGeneration() uint64 { return rand.Uint64() | 1 }

// reset voids all entries, then erases them, because they hold -e values and messages.
func (f *file) reset(boot string) error {
	f.generation = newGeneration()
	f.end = headerSize
	f.boot = boot
	if err := f.Write(f.header(), 0); err != nil {
		return err
	}
	// Sync the header first, or a power cut could leave half the old entries in force.
	if err := f.Sync(); err != nil {
		return err
	}
	err := f.Truncate(growthStep)
	if err == nil {
		err = f.Write(make([]byte, growthStep-headerSize), headerSize)
	}
	if errors.Is(err, unix.EFBIG) { // under ulimit -f, do without the spare room
		return f.Truncate(headerSize)
	}
	return err
}

// begun reports whether an entry, whole or torn, starts at offset.
func (f *file) begun(offset int64) bool {
	start, err := f.ReadAt(make([]byte, 8), offset)
	return err == nil && len(start) == 8 && le.Uint64(start) == f.generation
}

// committedAt reports whether the entry at offset is marked as committed.
func (f *file) committedAt(offset int64) bool {
	header, err := f.ReadAt(make([]byte, entryHeaderSize), offset)
	return err == nil && len(header) == entryHeaderSize && le.Uint64(header) == f.generation && header[entryHeaderSize-1] == 1
}

// begin writes an uncommitted entry at the end, and returns its size.
func (f *file) begin(ops []Op) (int64, error) {
	size := entryHeaderSize
	for _, o := range ops {
		size += opHeaderSize + len(o.Path) + len(o.Data)
	}
	buf := make([]byte, entryHeaderSize, size)
	for _, o := range ops {
		buf = append(buf, byte(o.Kind))
		buf = le.AppendUint64(buf, uint64(o.Offset))
		buf = le.AppendUint32(buf, uint32(len(o.Path)))
		buf = le.AppendUint32(buf, uint32(len(o.Data)))
		buf = append(buf, o.Path...)
		buf = append(buf, o.Data...)
	}
	le.PutUint64(buf, f.generation)
	le.PutUint64(buf[8:], uint64(size-entryHeaderSize))
	le.PutUint32(buf[16:], crc32.ChecksumIEEE(buf[entryHeaderSize:]))
	next := f.end + int64(size)
	if next/growthStep > (f.end-1)/growthStep {
		buf = append(buf, make([]byte, growthStep-next%growthStep)...)
	}
	return int64(size), f.Write(buf, f.end)
}

// commit makes the entry at the end durable.
func (f *file) commit() error {
	if err := f.markCommitted(); err != nil {
		return err
	}
	return f.Sync()
}

func (f *file) markCommitted() error { return f.Write([]byte{1}, f.end+entryHeaderSize-1) }

// uncommit takes back a commit whose sync failed.
func (f *file) uncommit() error { return f.Write([]byte{0}, f.end+entryHeaderSize-1) }

// abandon erases the entry at the end, and gives back its room: one that was too large for the
// disk must not keep out the small ones.
func (f *file) abandon() error {
	if err := f.Write(make([]byte, 8), f.end); err != nil {
		return err
	}
	needed := (f.end/growthStep + 1) * growthStep
	size, err := f.Size()
	if err != nil || size <= needed {
		return err
	}
	return f.Truncate(needed)
}

// done moves the end past its entry.
func (f *file) done(size int64) error {
	f.end += size
	return f.Write(f.header(), 0)
}

// entryAt returns nil unless a whole entry starts at offset.
func (f *file) entryAt(offset int64) (*entry, error) {
	header, err := f.ReadAt(make([]byte, entryHeaderSize), offset)
	if err != nil || len(header) < entryHeaderSize || le.Uint64(header) != f.generation {
		return nil, err
	}
	length := le.Uint64(header[8:])
	size, err := f.Size()
	if err != nil || length > uint64(size) {
		return nil, err
	}
	body, err := f.ReadAt(make([]byte, length), offset+entryHeaderSize)
	if err != nil || crc32.ChecksumIEEE(body) != le.Uint32(header[16:]) {
		return nil, err
	}
	ops, ok := decodeOps(body)
	if !ok {
		return nil, nil
	}
	return &entry{ops: ops, committed: header[entryHeaderSize-1] == 1, size: entryHeaderSize + int64(length)}, nil
}

func decodeOps(body []byte) (ops []Op, ok bool) {
	for len(body) >= opHeaderSize {
		pathEnd := opHeaderSize + int64(le.Uint32(body[9:]))
		dataEnd := pathEnd + int64(le.Uint32(body[13:]))
		if dataEnd > int64(len(body)) || !isInside(string(body[opHeaderSize:pathEnd])) {
			return nil, false
		}
		ops = append(ops, Op{
			Kind:   Kind(body[0]),
			Path:   string(body[opHeaderSize:pathEnd]),
			Offset: int64(le.Uint64(body[1:])),
			Data:   body[pathEnd:dataEnd],
		})
		body = body[dataEnd:]
	}
	return ops, len(body) == 0
}

// isInside reports whether a path names something below the root.
func isInside(path string) bool { return filepath.IsLocal(path) && filepath.Clean(path) != "." }
