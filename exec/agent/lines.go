package agent

import "bytes"

// lineSplitter cuts a stream into lines, and skips those longer than its limit.
type lineSplitter struct {
	limit    int
	partial  []byte
	overlong bool
}

// keptBuffer is the most that one long line may leave allocated.
const keptBuffer = 64 << 10

// feed calls visit for each line that data completes, and returns how many were too long.
// The line is valid only during the call.
func (s *lineSplitter) feed(data []byte, visit func(line []byte)) (skipped int) {
	for piece := range bytes.Lines(data) {
		s.overlong = s.overlong || len(s.partial)+len(piece) > s.limit
		if s.overlong {
			s.partial = nil
		} else {
			s.partial = append(s.partial, piece...)
		}
		if piece[len(piece)-1] == '\n' {
			if s.overlong {
				skipped++
			} else {
				visit(s.partial)
			}
			s.reset()
		}
	}
	return skipped
}

func (s *lineSplitter) reset() {
	s.partial = s.partial[:0]
	s.overlong = false
	if cap(s.partial) > keptBuffer {
		s.partial = nil
	}
}
