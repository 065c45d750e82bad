package terminal

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net"
	"strings"
	"time"

	"tasks/taskfs/ipc"
)

const (
	mostClients = 64
	acceptPause = 100 * time.Millisecond
)

// Serve accepts clients from now until Finish, and calls onJoin when one has attached.
func (s *Server) Serve(listener *net.UnixListener, onJoin func()) {
	s.onJoin = onJoin
	s.listener = listener
	s.clients.Go(func() {
		for {
			conn, err := listener.AcceptUnix()
			switch {
			case errors.Is(err, net.ErrClosed):
				return
			case err != nil: // it is short of descriptors or memory
				time.Sleep(acceptPause)
			default:
				s.clients.Go(func() { s.serve(conn) })
			}
		}
	})
}

// serve answers one client's request.
func (s *Server) serve(conn *net.UnixConn) {
	defer conn.Close()
	if !ipc.FromSameUser(conn) {
		refuse(conn, "its terminal is another user's")
		return
	}
	if !s.admit(conn) {
		return
	}
	defer s.forget(conn)
	first := make([]byte, 1) // the files of a loan come with the first byte
	n, files, err := ipc.ReceiveFiles(conn, first)
	defer closeAll(files...)
	if err != nil {
		return // it left without asking
	}
	from := bufio.NewReader(io.MultiReader(bytes.NewReader(first[:n]), conn))
	var request frame
	if request.read(from, largestRequest) != nil {
		return // it left, or is no client of ours
	}
	switch request.kind {
	case askAttach, askWatch:
		s.attach(conn, from, request, files)
	case askScreen:
		respond(conn, replied, s.Text())
	case askPress:
		s.press(conn, strings.Split(string(request.data), "\x00"))
	default:
		refuse(conn, "it was started by an older release of tasks, which cannot do that")
	}
}

func respond(conn *net.UnixConn, kind frameKind, text string) {
	_ = writeFrame(conn, kind, []byte(text)) // a client that has gone needs no reply
}

func refuse(conn *net.UnixConn, reason string) { respond(conn, refused, reason) }

func (s *Server) admit(conn *net.UnixConn) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case len(s.conns) >= mostClients:
		refuse(conn, "too many are attached to it") // this fits a new connection's buffer, so it cannot block
		return false
	case s.finished:
		return false
	}
	s.conns[conn] = true
	return true
}

func (s *Server) forget(conn *net.UnixConn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.conns, conn)
}

// After a press, the reply waits for the output to pause, so that a look at the screen usually
// shows what the keys did.
const quietTime, longestReaction = 50 * time.Millisecond, 500 * time.Millisecond

func (s *Server) press(conn *net.UnixConn, names []string) {
	select { // keys may be sent as soon as the task has been submitted
	case <-s.started:
	case <-time.After(replyTime / 2):
	}
	s.mu.Lock()
	sent := s.typeKeys(s.screen.Keys(names))
	s.mu.Unlock()
	if !sent {
		refuse(conn, "its command is not running, or has left too much unread")
		return
	}
	for start := time.Now(); time.Since(start) < longestReaction; {
		time.Sleep(quietTime)
		if s.isQuiet() {
			break
		}
	}
	respond(conn, replied, "")
}

func (s *Server) isQuiet() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return time.Since(s.pace.lastAt) >= quietTime
}
