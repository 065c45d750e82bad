package terminal

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net"
	"os"
	"strings"
	"sync"
	"time"

	"tasks/exec/proc"
	"tasks/exec/terminal/screen"
	"tasks/taskfs/ipc"
)

// Server is a task's screen and its clients, through all the task's attempts.
type Server struct {
	listener *net.UnixListener // nil unless Serve was called
	clients  sync.WaitGroup
	started  chan struct{} // closed at the first Connect
	onJoin   func()

	mu               sync.Mutex
	screen           *screen.Screen
	device           *os.File                  // the terminal's master side; nil between commands
	keyboard         *outbox                   // writes to it
	conns            map[*net.UnixConn]*viewer // nil for one that is not attached
	shownAt          time.Time
	burst            int // how far the output is ahead of floodRate
	joined, finished bool
}

const (
	mostClients = 64
	// unreadKeys is how much may be typed at a program that does not read. The rest is dropped.
	unreadKeys = 8 << 20
	// farewellTime is how long a slow client has to take the end of the output.
	farewellTime = 5 * time.Second
	// Output that gets floodBurst bytes ahead of floodRate bytes a second is shown by redraws.
	// Nobody can read it, and a terminal would only fall behind.
	floodBurst, floodRate = 2 << 20, 1 << 20
	acceptPause           = 100 * time.Millisecond
)

// NewServer starts with a blank screen of the default size.
func NewServer() *Server {
	return &Server{screen: screen.New(screen.Size{}), conns: map[*net.UnixConn]*viewer{}, started: make(chan struct{})}
}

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

// Joined reports whether anybody has ever attached.
func (s *Server) Joined() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.joined
}

// Connect gives the server the terminal of a command that is about to start. It must be in the
// runtime's poller, and is the server's to close.
func (s *Server) Connect(device *os.File) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	select {
	case <-s.started:
		s.broadcast(s.screen.NewProgram())
	default:
		close(s.started)
	}
	s.device = device
	s.keyboard = &outbox{to: device, limit: unreadKeys}
	size := s.screen.Size()
	return proc.SetTerminalSize(device, size.Columns, size.Rows)
}

// Disconnect drops what the command has not read. Its output may still come.
func (s *Server) Disconnect() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.device != nil {
		_ = s.device.Close() // closing a terminal loses nothing else
	}
	s.device = nil
	s.keyboard = nil
}

// Show takes the command's output.
func (s *Server) Show(output []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	filtered, answers := s.screen.Write(output)
	now := time.Now()
	drained := min(now.Sub(s.shownAt).Seconds()*floodRate, float64(s.burst))
	s.burst = min(s.burst-int(drained), floodBurst) + len(filtered)
	s.shownAt = now
	s.broadcast(filtered)
	s.typeKeys(answers)
}

// Text is the screen as plain text.
func (s *Server) Text() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.screen.Text()
}

// Finish stops listening, and starts to send each client the rest of the output.
func (s *Server) Finish() (awaitClients func()) {
	if s.listener != nil {
		_ = s.listener.Close() // it holds no data
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.finished = true
	for conn, v := range s.conns {
		_ = conn.SetDeadline(time.Now().Add(farewellTime)) // it fails only once the client has gone
		if v != nil {
			s.catchUp(v)
		}
	}
	return s.clients.Wait
}

// typeKeys reports whether the keys are on their way. It needs the lock.
func (s *Server) typeKeys(keys []byte) bool {
	return s.keyboard != nil && (len(keys) == 0 || s.keyboard.put(keys))
}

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
	first := make([]byte, 1)
	n, files, err := ipc.ReceiveFiles(conn, first)
	defer closeAll(files...)
	if err != nil {
		return
	}
	from := bufio.NewReader(io.MultiReader(bytes.NewReader(first[:n]), conn))
	var request frame
	if request.read(from, largestRequest) != nil {
		return
	}
	switch request.kind {
	case askAttach, askWatch:
		s.attach(conn, from, request, files)
	case askScreen:
		_ = writeFrame(conn, replied, []byte(s.Text())) // a client that has gone needs no reply
	case askPress:
		s.press(conn, strings.Split(string(request.data), "\x00"))
	default:
		refuse(conn, "it was started by an older release of tasks, which cannot do that")
	}
}

// refuse gives a client the reason, unless it has gone.
func refuse(conn *net.UnixConn, reason string) { _ = writeFrame(conn, refused, []byte(reason)) }

func (s *Server) admit(conn *net.UnixConn) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.conns) >= mostClients {
		refuse(conn, "too many are attached to it") // a new connection has room for this
		return false
	}
	if !s.finished {
		s.conns[conn] = nil
	}
	return !s.finished
}

func (s *Server) forget(conn *net.UnixConn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.conns, conn)
	for _, v := range s.conns {
		if v != nil && v.inSync {
			return
		}
	}
	for _, v := range s.conns { // the size was that of the one who left
		if v != nil && !v.readOnly {
			s.fit(v)
			return
		}
	}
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
	_ = writeFrame(conn, replied, nil) // a client that has gone needs no reply
}

func (s *Server) isQuiet() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return time.Since(s.shownAt) >= quietTime
}
