package output

import (
	"bytes"
	"io"
	"time"
)

// stamper starts each line with a time, if that is wanted. It is given one line at a time, at most.
type stamper struct {
	to      io.Writer
	wanted  bool
	frames  bool
	undated bool

	time     time.Time
	text     []byte // time, as it is written
	midLine  bool
	returned bool // a \r has come, so the next text starts a frame
}

func (s *stamper) setTime(t time.Time) {
	if !t.Equal(s.time) {
		s.time = t
		s.text = t.Local().AppendFormat(s.text[:0], stampLayout)
	}
}

func (s *stamper) Write(data []byte) (int, error) {
	if !s.wanted {
		return s.to.Write(data)
	}
	for rest := data; len(rest) > 0; {
		frame := rest
		if at := bytes.IndexByte(rest, '\r'); s.frames && at >= 0 {
			frame = rest[:at+1]
		}
		if err := s.writeFrame(frame); err != nil {
			return 0, err
		}
		rest = rest[len(frame):]
	}
	return len(data), nil
}

func (s *stamper) writeFrame(frame []byte) error {
	starts := !s.midLine || s.returned && frame[0] != '\r' && frame[0] != '\n'
	last := frame[len(frame)-1]
	s.midLine = last != '\n'
	s.returned = s.frames && last == '\r'
	if starts && s.time.IsZero() {
		s.undated = true
	} else if starts {
		if _, err := s.to.Write(s.text); err != nil {
			return err
		}
	}
	_, err := s.to.Write(frame)
	return err
}
