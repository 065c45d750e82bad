package terminal

import (
	"io"
	"net"
	"os"
	"strings"
	"sync"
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
	loan     *loan // nil unless its terminal is lent
	unshown  int   // frames of output that it has yet to write, which the loan must not overtake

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

func (s *Server) attach(conn *net.UnixConn, from io.Reader, request frame, files []*os.File) {
	lent := newLoan(request, files)
	v := &viewer{conn: conn, out: outbox{to: conn, limit: unshownOutput}, readOnly: request.kind == askWatch, loan: lent}
	s.take(v, frame{resized, request.data})
	s.onJoin()
	if lent == nil {
		closeAll(files...) // some did not arrive, and the client must not wait for the rest
	} else {
		var borrowing sync.WaitGroup
		borrowing.Go(func() { s.borrow(v, lent) })
		defer borrowing.Wait()
		defer lent.interrupt()
	}
	for request.read(from, largestRequest) == nil {
		s.take(v, request)
	}
}

// borrow takes a viewer's keys from its terminal, for as long as that is lent.
func (s *Server) borrow(v *viewer, lent *loan) {
	detached := lent.readKeys(func(keys []byte, checkedAt time.Time) {
		s.mu.Lock()
		defer s.mu.Unlock()
		lent.typedAt = checkedAt
		s.typeFor(v, keys)
	})
	s.mu.Lock()
	v.loan = nil
	s.mu.Unlock()
	lent.giveBack(detached)
}

// show sends output, after which the terminal is on the given screen. It reports false, and sends
// none, if the viewer is too far behind.
func (v *viewer) show(output []byte, alternate bool) bool {
	if v.loan != nil && v.unshown == 0 && v.inSync {
		output = v.loan.show(output)
		if len(output) == 0 {
			return true
		}
	}
	if !v.out.put(encodeFrame(showKind(alternate), output)) {
		return false
	}
	v.unshown++
	v.alternate = alternate
	return true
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
		s.typeFor(v, f.data)
	case f.kind == shown:
		v.unshown--
	}
}

// The methods below need the lock.

func (s *Server) typeFor(v *viewer, keys []byte) {
	s.fit(v)
	s.typeKeys(keys)
}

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
	alternate := s.screen.Alternate()
	for _, v := range s.conns {
		if v == nil {
			continue
		}
		follows := v.inSync && s.burst <= floodBurst && (alternate || v.knowsMain)
		if !follows || !v.show(output, alternate) {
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
		v.show([]byte("\r\n"), false)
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
	if !v.show(out, alternate) {
		return
	}
	v.knowsMain = !alternate
	v.usedMain = v.usedMain || !alternate
	v.inSync = v.size == s.screen.Size()
	v.stale = false
}

const (
	switchScreens  = "\x1b[?1049"
	enterAlternate = switchScreens + "h"
	leaveAlternate = switchScreens + "l"
)
