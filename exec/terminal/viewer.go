package terminal

import (
	"io"
	"net"
	"strings"
	"time"

	"tasks/exec/proc"
	"tasks/exec/terminal/screen"
)

// viewer is an attached client, as the server knows it. The server's lock guards it.
type viewer struct {
	conn     *net.UnixConn
	out      outbox
	readOnly bool
	size     screen.Size

	inSync     bool // it gets the output as it comes
	stale      bool // it has missed some, and is owed a redraw
	catchingUp bool // a goroutine sees to that
	alternate  bool // its terminal is on the alternate screen
	knowsMain  bool // its main screen is the task's, even while hidden
	usedMain   bool // what its user had on the main screen has been moved out of the way
}

const (
	// unshownOutput is how far a client may fall behind before it is sent redraws instead.
	unshownOutput = 1 << 20
	redrawPause   = 30 * time.Millisecond
)

func (s *Server) attach(conn *net.UnixConn, from io.Reader, request frame) {
	v := &viewer{conn: conn, out: outbox{to: conn, limit: unshownOutput}, readOnly: request.kind == askWatch}
	s.take(v, frame{resized, request.data})
	s.onJoin()
	for request.read(from, largestRequest) == nil {
		s.take(v, request)
	}
}

// take acts on what a viewer has sent. The screen has the size of whoever acted last.
func (s *Server) take(v *viewer, f frame) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case f.kind == resized:
		s.conns[v.conn] = v
		s.joined = true
		v.size = decodeSize(f.data)
		v.inSync = false
		v.stale = true
		s.fit(v)
		if !v.catchingUp { // at once, so that none of a new command's output is missed
			s.redraw(v)
		}
		s.catchUp(v)
	case f.kind == typed && !v.readOnly:
		s.fit(v)
		s.typeKeys(f.data)
	}
}

// The methods below need the lock.

// fit gives the screen a viewer's size.
func (s *Server) fit(to *viewer) {
	size := to.size.Bounded()
	if to.readOnly || s.finished || size == s.screen.Size() {
		return
	}
	s.screen.Resize(size)
	if s.device != nil {
		_ = proc.SetTerminalSize(s.device, size.Columns, size.Rows) // it fails only once the command has gone
	}
	for _, v := range s.conns {
		if v != nil && !v.stale {
			s.leaveBehind(v)
		}
	}
}

func (s *Server) broadcast(output []byte) {
	if len(output) == 0 {
		return
	}
	var framed []byte
	alternate := s.screen.Alternate()
	for _, v := range s.conns {
		if v == nil {
			continue
		}
		follows := v.inSync && s.burst <= floodBurst && (alternate || v.knowsMain)
		if follows && framed == nil {
			framed = encodeFrame(showKind(alternate), output)
		}
		if follows && v.out.put(framed) {
			v.alternate = alternate
		} else {
			s.leaveBehind(v)
		}
	}
}

func showKind(alternate bool) frameKind {
	if alternate {
		return showAlternate
	}
	return showMain
}

func (s *Server) leaveBehind(v *viewer) {
	v.inSync = false
	v.stale = true
	s.catchUp(v)
}

// catchUp sends a viewer the redraws that it is owed, as fast as it takes them, and then the end
// if that has come.
func (s *Server) catchUp(v *viewer) {
	if v.catchingUp || !v.stale && !s.finished {
		return
	}
	v.catchingUp = true
	go func() {
		for more := true; more; {
			v.out.await()
			more = s.serveOwed(v)
			if more {
				time.Sleep(redrawPause)
			}
		}
	}()
}

// serveOwed takes the lock, and reports whether the viewer may be owed more.
func (s *Server) serveOwed(v *viewer) (more bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if v.stale {
		s.redraw(v)
		return true
	}
	if !s.finished {
		v.catchingUp = false
		return false
	}
	if s.screen.MidLine() && !v.alternate {
		v.out.put(encodeFrame(showMain, []byte("\r\n")))
	}
	return !v.out.put(encodeFrame(ended, nil))
}

func (s *Server) redraw(v *viewer) {
	alternate := s.screen.Alternate()
	var out []byte
	if alternate && !v.alternate {
		out = append(out, enterAlternate...)
	} else if v.alternate && !alternate {
		out = append(out, leaveAlternate...)
	}
	if !alternate && !v.usedMain { // into the scrollback
		out = append(out, strings.Repeat("\n", v.size.Rows)...)
	}
	out = append(out, s.screen.Redraw(v.size)...)
	if !v.out.put(encodeFrame(showKind(alternate), out)) {
		return
	}
	v.alternate = alternate
	v.knowsMain = !alternate
	v.usedMain = v.usedMain || !alternate
	v.inSync = v.size == s.screen.Size()
	v.stale = false
}

const enterAlternate, leaveAlternate = "\x1b[?1049h", "\x1b[?1049l"
