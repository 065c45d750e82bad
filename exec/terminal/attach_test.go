package terminal

import (
	"bytes"
	"net"
	"path/filepath"
	"testing"
	"time"

	"tasks/exec/terminal/screen"
	"tasks/taskfs/ipc"
)

// A viewer that is behind still has the screen's size.
func TestOnlyTheLeavingOfItsViewerResizesTheScreen(t *testing.T) {
	path := filepath.Join(t.TempDir(), "socket")
	listener, err := ipc.ListenSocket(path)
	if err != nil {
		t.Fatal(err)
	}
	server := NewServer()
	joined := make(chan struct{})
	server.Serve(listener, func() { joined <- struct{}{} })
	t.Cleanup(func() { server.Finish()() })
	dial := func() *net.UnixConn {
		conn, err := ipc.DialSocket(path)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { conn.Close() })
		return conn
	}
	attach := func(size screen.Size) *net.UnixConn {
		conn := dial()
		if err := writeFrame(conn, askAttach, encodeSize(size)); err != nil {
			t.Fatal(err)
		}
		<-joined
		return conn
	}
	sizeWith := func(clients int) screen.Size {
		for ; ; time.Sleep(time.Millisecond) {
			server.mu.Lock()
			connected, size := len(server.conns), server.screen.Size()
			server.mu.Unlock()
			if connected == clients {
				return size
			}
		}
	}

	small, large := screen.Size{Columns: 80, Rows: 24}, screen.Size{Columns: 100, Rows: 30}
	attach(small)
	latest := attach(large)
	for range 3 { // neither reads, so both fall behind
		server.Show(bytes.Repeat([]byte("\r"), unshownOutput))
	}
	for range 50 {
		if _, err := ReadScreen(t.Context(), dial()); err != nil {
			t.Fatal(err)
		}
		if got := sizeWith(2); got != large {
			t.Fatalf("after a look at the screen its size is %v", got)
		}
	}
	latest.Close()
	if got := sizeWith(1); got != small {
		t.Errorf("with one viewer left its size is %v", got)
	}
}
