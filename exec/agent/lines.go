package agent

import "bytes"

// LineSplitter cuts a stream into lines, and skips those longer than its limit.
type LineSplitter struct {
	Limit int
	// TooLong, if set, is shown the start of a line as soon as that has passed the limit.
	TooLong func(start []byte)

	partial  []byte
	skipping bool
}

// keptBuffer is the most that one long line may leave allocated.
const keptBuffer = 64 << 10

// Feed calls visit for each line that data completes, and returns how many were too long.
// The line is valid only during the call.
func (s *LineSplitter) Feed(data []byte, visit func(line []byte)) (skipped int) {
	for piece := range bytes.Lines(data) {
		s.add(piece)
		if piece[len(piece)-1] != '\n' {
			break
		}
		if s.skipping {
			skipped++
		} else {
			visit(s.partial)
		}
		s.reset()
	}
	return skipped
}

func (s *LineSplitter) add(piece []byte) {
	if s.skipping {
		return
	}
	s.partial = append(s.partial, piece...)
	if len(s.partial) <= s.Limit {
		return
	}
	if s.TooLong != nil {
		s.TooLong(s.partial)
	}
	s.partial = nil
	s.skipping = true
}

func (s *LineSplitter) reset() {
	s.partial = s.partial[:0]
	s.skipping = false
	if cap(s.partial) > keptBuffer {
		s.partial = nil
	}
}
