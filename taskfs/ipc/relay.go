package ipc

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"sync"

	"golang.org/x/sys/unix"

	"tasks/taskfs/tasklog"
)

// A relay carries a task's output to `run --wait` through a FIFO, around the log and
// its cap. A frame is a stream byte, a little-endian 32-bit length, and the data.
const frameHeaderSize = 5

const copyBufferSize = 64 << 10

// RelayReader is the waiter's end.
type RelayReader struct {
	read     *os.File
	keepOpen *os.File // a writer, so that reads do not end before the supervisor has joined
}

// Open makes the FIFO at path and opens it.
func (r *RelayReader) Open(path string) (err error) {
	r.read, r.keepOpen, err = OpenPipe(path)
	return err
}

// Copy passes on the output until Finish has been called and all of it has come.
func (r *RelayReader) Copy(stdout, stderr io.Writer) error {
	frames := bufio.NewReader(&stream{file: r.read})
	var header [frameHeaderSize]byte
	var buf []byte
	for {
		if _, err := io.ReadFull(frames, header[:]); err != nil {
			return ignoreEnd(err)
		}
		if buf == nil {
			buf = make([]byte, copyBufferSize)
		}
		to := stdout
		if tasklog.Stream(header[0]) == tasklog.Stderr {
			to = stderr
		}
		frame := io.LimitReader(frames, int64(binary.LittleEndian.Uint32(header[1:])))
		// The wrapper hides ReadFrom, which would allocate a buffer for each frame.
		if _, err := io.CopyBuffer(struct{ io.Writer }{to}, frame, buf); err != nil {
			return err
		}
	}
}

func ignoreEnd(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, os.ErrClosed) {
		return nil
	}
	return err
}

// Finish says that the task has settled, so that no supervisor is still to come.
func (r *RelayReader) Finish() { r.keepOpen.Close() }

// Close drops whatever has not been read.
func (r *RelayReader) Close() {
	r.Finish()
	r.read.Close()
}

// RelayWriter is the supervisor's end. A slow reader slows the command, as a pipe would.
type RelayWriter struct {
	mu      sync.Mutex
	fifo    stream
	backlog []byte
}

// JoinRelay returns nil if nobody is waiting for the task's output.
func JoinRelay(path string) *RelayWriter {
	fifo, err := os.OpenFile(path, os.O_WRONLY|unix.O_NONBLOCK, 0)
	if err != nil {
		return nil
	}
	return &RelayWriter{fifo: stream{file: fifo}}
}

func (w *RelayWriter) Write(from tasklog.Stream, data []byte) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.backlog = append(w.backlog, byte(from))
	w.backlog = binary.LittleEndian.AppendUint32(w.backlog, uint32(len(data)))
	w.backlog = append(w.backlog, data...)
	w.flush()
}

func (w *RelayWriter) flush() {
	n, err := w.fifo.Write(w.backlog)
	if !errors.Is(err, os.ErrDeadlineExceeded) {
		n = len(w.backlog) // all of it, or else the reader has gone
	}
	w.backlog = w.backlog[:copy(w.backlog, w.backlog[n:])]
}

// SetBlocking chooses whether Write waits for the reader, or holds the data in memory.
// Once a command has ended, a slow reader must not delay the outcome, and only a
// pipeful is left to hold.
func (w *RelayWriter) SetBlocking(blocking bool) { w.fifo.setImpatient(!blocking) }

// Attended reports whether there is a relay, and its reader is still there. Ask before the task
// settles, which removes the FIFO.
func (w *RelayWriter) Attended() bool { return w != nil && HasReader(w.fifo.file.Name()) }

// Close waits until the reader has taken the rest, or has gone.
func (w *RelayWriter) Close() {
	w.SetBlocking(true)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.flush()
	w.fifo.file.Close()
}
