package terminal

import (
	"net"
	"os"
	"sync"
	"time"

	"tasks/exec/proc"
	"tasks/exec/terminal/screen"
)

// Server is a task's screen and its clients, through all the task's attempts.
type Server struct {
	listener *net.UnixListener // nil unless Serve was called
	clients  sync.WaitGroup
	started  chan struct{} // closed at the first Connect
	onJoin   func()

	mu               sync.Mutex
	screen           *screen.Screen
	device           *os.File // the terminal's master side; nil between commands
	keyboard         *outbox  // writes to it
	conns            map[*net.UnixConn]bool
	viewers          []*viewer // the clients that are attached
	pace             pace
	joined, finished bool
}

const (
	// unreadKeys is how much may be typed at a program that does not read. The rest is dropped.
	unreadKeys = 8 << 20
	// farewellTime is how long a slow client has to take the end of the output.
	farewellTime = 5 * time.Second
)

// NewServer starts with a blank screen of the default size.
func NewServer() *Server {
	return &Server{screen: screen.New(screen.Size{}), conns: map[*net.UnixConn]bool{}, started: make(chan struct{})}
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
	s.pace.add(len(filtered))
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
	for conn := range s.conns {
		_ = conn.SetDeadline(time.Now().Add(farewellTime)) // it fails only once the client has gone
	}
	for _, v := range s.viewers {
		s.catchUp(v)
	}
	return s.clients.Wait
}

// typeKeys reports whether the keys are on their way. It needs the lock.
func (s *Server) typeKeys(keys []byte) bool {
	if s.keyboard == nil {
		return false
	}
	return len(keys) == 0 || s.keyboard.put(keys)
}
