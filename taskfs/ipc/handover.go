package ipc

import (
	"errors"
	"io"
	"net"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"tasks/taskfs/crash"
)

// Handover is a connection between a caller and a supervisor that has no task. The caller
// sends it one Live, or else closes it, which dismisses the supervisor.
//
// A new supervisor inherits its end. One that has finished a task listens for a caller, and
// greets the first: only a greeting tells that caller that it has not just given up.
type Handover struct{ conn *net.UnixConn }

// NewHandover returns the caller's end, and the file that a new supervisor must inherit.
func NewHandover() (*Handover, *os.File, error) {
	pair, err := socketPair()
	if err != nil {
		return nil, nil, err
	}
	theirs := os.NewFile(uintptr(pair[1]), "handover")
	ours, err := handoverOn(pair[0])
	if err != nil {
		theirs.Close()
		return nil, nil, err
	}
	return ours, theirs, nil
}

// InheritHandover is the other side of NewHandover: the file is descriptor 3.
func InheritHandover() (*Handover, error) { return handoverOn(3) }

func handoverOn(fd int) (*Handover, error) {
	file := os.NewFile(uintptr(fd), "handover")
	defer file.Close()
	conn, err := net.FileConn(file)
	if err != nil {
		return nil, err
	}
	return &Handover{conn.(*net.UnixConn)}, nil
}

// greetingTimeout is about what it takes to start another supervisor.
const greetingTimeout = 10 * time.Millisecond

// CallStandby returns nil unless a supervisor of this user's listens at the address, and answers.
func CallStandby(address string) *Handover {
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: address})
	if err != nil {
		return nil
	}
	err = conn.SetReadDeadline(time.Now().Add(greetingTimeout))
	if err == nil {
		_, err = conn.Read(make([]byte, 1))
	}
	if err != nil || !FromSameUser(conn) {
		conn.Close()
		return nil
	}
	return &Handover{conn}
}

// AwaitCaller is the other side of CallStandby. It returns nil if nobody calls in time, if
// another listens there already, or if willing reports false when someone does call.
func AwaitCaller(address string, timeout time.Duration, willing func() bool) *Handover {
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: address})
	if err != nil {
		return nil
	}
	defer listener.Close()
	if listener.SetDeadline(time.Now().Add(timeout)) != nil {
		return nil
	}
	conn, err := listener.AcceptUnix()
	if err != nil {
		return nil
	}
	if FromSameUser(conn) && willing() {
		if _, err := conn.Write([]byte{0}); err == nil {
			return &Handover{conn}
		}
	}
	conn.Close()
	return nil
}

// Send gives the supervisor a task. The descriptors count as held while they are on their way,
// and are dropped if it dies first.
func (h *Handover) Send(key string, live *Live) error {
	if err := crash.At("spawn", "standby"); err != nil {
		return err
	}
	var fds []int
	for _, file := range live.Files() {
		fds = append(fds, int(file.Fd()))
	}
	_, _, err := h.conn.WriteMsgUnix([]byte(key), unix.UnixRights(fds...), nil)
	return err
}

// Receive waits for Send. It returns io.EOF if the caller has no task after all.
func (h *Handover) Receive() (key string, live *Live, err error) {
	data := make([]byte, unix.PathMax)
	control := make([]byte, unix.CmsgSpace(2*4)) // two descriptors
	dataLength, controlLength, _, _, err := h.conn.ReadMsgUnix(data, control)
	if errors.Is(err, io.EOF) || errors.Is(err, unix.ECONNRESET) {
		return "", nil, io.EOF
	} else if err != nil {
		return "", nil, err
	}
	var fds []int
	messages, err := unix.ParseSocketControlMessage(control[:controlLength])
	if err == nil && len(messages) == 1 {
		fds, err = unix.ParseUnixRights(&messages[0])
	}
	if err != nil || len(fds) != 2 {
		return "", nil, errors.Join(errors.New("a task came without its descriptors"), err)
	}
	return string(data[:dataLength]), liveOn(fds[0], fds[1]), nil
}

// Close ends the connection. What was sent still arrives.
func (h *Handover) Close() { h.conn.Close() }
