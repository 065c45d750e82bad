package ipc

import (
	"net"
	"os"
	"path/filepath"
	"strconv"
	"syscall"

	"tasks/taskfs/disk"
)

// longestAddress is what a socket's address holds on macOS. Linux allows four bytes more.
const longestAddress = 103

// ListenSocket makes a socket that only this user can open. It appears at path once it listens.
func ListenSocket(path string) (listener *net.UnixListener, err error) {
	staged := path + PendingSuffix
	if err := disk.IgnoreMissing(os.Remove(staged)); err != nil {
		return nil, err
	}
	err = withAddress(staged, func(address *net.UnixAddr) (err error) {
		listener, err = net.ListenUnix("unix", address)
		return err
	})
	if err != nil {
		return nil, err
	}
	listener.SetUnlinkOnClose(false) // its address may name something else by then
	err = os.Chmod(staged, 0o600)
	if err == nil {
		err = disk.Rename(staged, path)
	}
	if err != nil {
		listener.Close()
		return nil, err
	}
	return listener, nil
}

// PendingSuffix ends the name of a socket that does not listen yet.
const PendingSuffix = ".new"

// DialSocket connects to the socket at path.
func DialSocket(path string) (conn *net.UnixConn, err error) {
	err = withAddress(path, func(address *net.UnixAddr) (err error) {
		conn, err = net.DialUnix("unix", nil, address)
		return err
	})
	return conn, err
}

// withAddress calls use with an address for path. If that is too long, the address goes through
// a descriptor of its directory or, where there is no /proc, a symbolic link.
func withAddress(path string, use func(*net.UnixAddr) error) error {
	dir, name := filepath.Split(path)
	through := func(alias string) error { return use(&net.UnixAddr{Net: "unix", Name: filepath.Join(alias, name)}) }
	if len(path) <= longestAddress {
		return through(dir)
	}
	opened, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer opened.Close()
	if alias := "/proc/self/fd/" + strconv.Itoa(int(opened.Fd())); disk.Exists(alias) {
		return through(alias)
	}
	private, err := os.MkdirTemp("/tmp", "tasks-") // TMPDIR may be long itself
	if err != nil {
		return err
	}
	defer os.RemoveAll(private)
	alias := filepath.Join(private, "task")
	if err := os.Symlink(dir, alias); err != nil {
		return err
	}
	return through(alias)
}

// Peer is what the kernel says of a socket's other end.
type Peer struct {
	UID int
	PID int // 0 if it cannot be seen from here, and on macOS
}

// PeerOf returns the process that connected, or listened.
func PeerOf(conn *net.UnixConn) (peer Peer, err error) {
	err = control(conn, func(fd int) (err error) {
		peer, err = peerOf(fd)
		return err
	})
	return peer, err
}

// FromSameUser reports whether the kernel says that a socket's other end is this user's.
func FromSameUser(conn *net.UnixConn) bool {
	peer, err := PeerOf(conn)
	return err == nil && peer.UID == os.Geteuid()
}

// control is for a file that must stay in the runtime's poller, which Fd would end.
func control(f syscall.Conn, use func(fd int) error) error {
	raw, err := f.SyscallConn()
	if err != nil {
		return err
	}
	var failure error
	if err := raw.Control(func(fd uintptr) { failure = use(int(fd)) }); err != nil {
		return err
	}
	return failure
}
