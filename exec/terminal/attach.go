package terminal

import (
	"io"
	"net"
	"os"
	"slices"
	"sync"
	"time"

	"tasks/exec/proc"
	"tasks/exec/terminal/screen"
)

// redrawPause is the least time between two redraws of a viewer that is behind.
const redrawPause = 30 * time.Millisecond

// attach serves a viewer until it hangs up.
func (s *Server) attach(conn *net.UnixConn, from io.Reader, request frame, files []*os.File) {
	lent := newLoan(request, files)
	v := &viewer{out: outbox{to: conn, limit: unshownOutput}, readOnly: request.kind == askWatch, loan: lent}
	s.join(v, decodeSize(request.data))
	defer s.leave(v)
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

func (s *Server) join(v *viewer, size screen.Size) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.viewers = append(s.viewers, v)
	s.joined = true
	s.resize(v, size)
}

// leave gives the screen another viewer's size, if it had that of this one alone.
func (s *Server) leave(v *viewer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.viewers = slices.DeleteFunc(s.viewers, func(other *viewer) bool { return other == v })
	fits := func(other *viewer) bool { return other.size.Bounded() == s.screen.Size() }
	if slices.ContainsFunc(s.viewers, fits) {
		return
	}
	for _, other := range slices.Backward(s.viewers) {
		if !other.readOnly {
			s.fit(other)
			return
		}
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

// take acts on what a viewer has sent.
func (s *Server) take(v *viewer, f frame) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case f.kind == resized:
		s.resize(v, decodeSize(f.data))
	case f.kind == typed && !v.readOnly:
		s.typeFor(v, f.data)
	case f.kind == shown:
		v.unshown--
	}
}

// The methods below need the lock. The screen has the size of whoever resized or typed last.

func (s *Server) resize(v *viewer, size screen.Size) {
	v.size = size
	v.fallBehind()
	s.fit(v)
	if !v.catchingUp { // at once, so that none of a new command's output is missed
		v.redraw(s.screen)
	}
	s.catchUp(v)
}

func (s *Server) typeFor(v *viewer, keys []byte) {
	s.fit(v)
	s.typeKeys(keys) // as at any terminal, keys that the program has no room for are lost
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
	for _, v := range s.viewers {
		if !v.stale {
			v.fallBehind()
			s.catchUp(v)
		}
	}
}

// broadcast sends output to the viewers that can take it, and owes the others a redraw.
func (s *Server) broadcast(output []byte) {
	if len(output) == 0 {
		return
	}
	alternate := s.screen.Alternate()
	for _, v := range s.viewers {
		sent := false
		if v.follows(alternate) && !s.pace.floods() {
			sent = v.show(output, alternate)
		}
		if !sent {
			v.fallBehind()
			s.catchUp(v)
		}
	}
}

// catchUp sends a viewer the redraws that it is owed, as fast as it takes them, and then the end
// if that has come.
func (s *Server) catchUp(v *viewer) {
	owed := v.stale || s.finished
	if !owed || v.catchingUp {
		return
	}
	v.catchingUp = true
	go func() {
		for {
			v.out.await()
			if more := s.sendOwed(v); !more {
				return
			}
			time.Sleep(redrawPause)
		}
	}()
}

// sendOwed takes the lock, and reports whether the viewer may be owed more.
func (s *Server) sendOwed(v *viewer) (more bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if v.stale {
		v.redraw(s.screen)
		return true
	}
	if !s.finished {
		v.catchingUp = false
		return false
	}
	if s.screen.MidLine() && !v.alternate {
		v.show([]byte("\r\n"), false)
	}
	sent := v.out.put(encodeFrame(ended, nil))
	return !sent
}
