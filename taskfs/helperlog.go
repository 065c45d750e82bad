package taskfs

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"strings"
	"time"

	"tasks/taskfs/disk"
	"tasks/taskfs/textutil"
)

// HelperLog is helpers.log, the stderr of every supervisor and launcher. A line that they
// write themselves is "TIME SUBJECT: MESSAGE". Anything else is the Go runtime's account of a crash.
type HelperLog struct{ path string }

// HelperLog returns that of the root.
func (r *Root) HelperLog() HelperLog { return HelperLog{r.abs(helperLogFile)} }

const (
	maxHelperLog  = 256 << 10
	maxHelperLine = 1000 // characters
)

// Open returns the log for appending, after dropping its older half if it has grown too long.
func (l HelperLog) Open() (*os.File, error) { return l.open(os.O_CREATE) }

func (l HelperLog) open(flags int) (*os.File, error) {
	file, err := os.OpenFile(l.path, os.O_RDWR|os.O_APPEND|flags, disk.FileMode)
	if err != nil {
		return nil, err
	}
	if err := trimHelperLog(file); err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

// trimHelperLog works in place, because other helpers have the file open.
func trimHelperLog(file *os.File) error {
	info, err := file.Stat()
	if err != nil || info.Size() <= maxHelperLog {
		return err
	}
	tail := make([]byte, maxHelperLog/2)
	if _, err := file.ReadAt(tail, info.Size()-int64(len(tail))); err != nil {
		return err
	}
	if err := file.Truncate(0); err != nil {
		return err
	}
	_, err = file.Write(tail[bytes.IndexByte(tail, '\n')+1:])
	return err
}

// Write adds a line. If that fails there is nowhere left to say so.
func (l HelperLog) Write(subject, message string) {
	file, err := l.open(0) // a helper that has outlived its root must not litter what is there now
	if err != nil {
		return
	}
	defer file.Close()
	_, _ = file.WriteString(HelperLogLine(subject, message))
}

// HelperLogLine is a line as the log holds it.
func HelperLogLine(subject, message string) string {
	message = textutil.Clip(strings.ReplaceAll(message, "\n", "; "), maxHelperLine)
	return fmt.Sprintf("%s %s: %s\n", time.Now().UTC().Format(time.RFC3339Nano), subject, message)
}

// LastWords returns what a helper that has died said last, if that was since the given time.
// A crash names no helper, so it counts only while it ends the log. Taking it adds a line,
// which keeps it from being quoted for another.
func (l HelperLog) LastWords(subject string, since time.Time) string {
	info, err := os.Stat(l.path)
	if err != nil || info.ModTime().Before(since.Add(-mtimeGranularity)) {
		return ""
	}
	data, err := disk.ReadFile(l.path)
	if err != nil {
		return ""
	}
	var said, crash string
	for line := range strings.Lines(string(data)) {
		line = strings.TrimSpace(line)
		stamp, rest, _ := strings.Cut(line, " ")
		at, err := time.Parse(time.RFC3339Nano, stamp)
		if err != nil {
			crash = cmp.Or(crash, line) // its first line says what happened
			continue
		}
		crash = ""
		if message, ok := strings.CutPrefix(rest, subject+": "); ok && !at.Before(since) {
			said = message
		}
	}
	if crash != "" {
		l.Write(subject, crash)
	}
	return cmp.Or(crash, said)
}

// mtimeGranularity allows for the coarse clock that files are stamped with.
const mtimeGranularity = 10 * time.Millisecond
