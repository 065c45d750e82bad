package terminal

import (
	"errors"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"golang.org/x/sys/unix"

	"tasks/taskfs/ipc"
)

// dialAs connects from a thread that has another effective user id, but still root's access to
// files, so that only the server's own check stands in its way. The thread ends with the goroutine.
func dialAs(uid int, path string) (conn *net.UnixConn, err error) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread()
		if _, _, errno := unix.RawSyscall(unix.SYS_SETRESUID, 0, uintptr(uid), 0); errno != 0 {
			err = errors.Join(errors.ErrUnsupported, errno)
			return
		}
		if err = unix.Setfsuid(0); err == nil {
			conn, err = ipc.DialSocket(path)
		}
	}()
	<-done
	return conn, err
}

func TestAnotherUserIsRefused(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can be two users")
	}
	path := filepath.Join(t.TempDir(), "socket")
	listener, err := ipc.ListenSocket(path)
	if err != nil {
		t.Fatal(err)
	}
	server := NewServer()
	server.Serve(listener, func() {})
	defer func() { server.Finish()() }()
	server.Show([]byte("private"))

	const nobody = 65534
	for uid, want := range map[int]struct {
		text string
		err  error
	}{0: {text: "private\n"}, nobody: {err: Refusal("its terminal is another user's")}} {
		conn, err := dialAs(uid, path)
		if errors.Is(err, errors.ErrUnsupported) {
			t.Skipf("there is no user %d here: %v", uid, err)
		}
		if err != nil {
			t.Fatal(err)
		}
		text, err := ReadScreen(t.Context(), conn)
		if text != want.text || !errors.Is(err, want.err) {
			t.Errorf("user %d got %q, %v; want %q, %v", uid, text, err, want.text, want.err)
		}
	}
}
