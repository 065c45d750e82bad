package proc

import (
	"encoding/binary"
	"fmt"
	"net/netip"
	"os"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"
)

// The layout of struct inet_diag_req and struct inet_diag_msg, from <linux/inet_diag.h>.
const (
	tcpDiagGetSock = 18 // the request that covers IPv4 and IPv6 at once

	diagRequestSize = 60
	diagStatesAt    = 52

	diagMessageSize = 72
	diagPortAt      = 4
	diagAddressAt   = 8
	diagInodeAt     = 68
)

// Listeners lists the TCP sockets of this network namespace that 127.0.0.1 or ::1 can reach.
func Listeners() []Listener {
	return slices.DeleteFunc(allListeners(), func(l Listener) bool { return !OnLoopback(l.Address.Addr()) })
}

// allListeners is empty if the kernel will not say. It asks by sock_diag(7), which takes
// microseconds, where /proc/net/tcp takes milliseconds.
func allListeners() (listeners []Listener) {
	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return nil
	}
	defer unix.Close(fd)
	if _, err := unix.Write(fd, listenersRequest()); err != nil {
		return nil
	}
	buf := make([]byte, 8<<10)
	for {
		n, err := unix.Read(fd, buf) // the kernel has each part ready before it is asked
		if err != nil {
			return nil
		}
		messages, err := syscall.ParseNetlinkMessage(buf[:n])
		if err != nil || len(messages) == 0 {
			return nil
		}
		for _, message := range messages {
			if message.Header.Type == unix.NLMSG_DONE {
				return listeners
			}
			if message.Header.Type != tcpDiagGetSock || len(message.Data) < diagMessageSize {
				return nil
			}
			listeners = append(listeners, parseListener(message.Data))
		}
	}
}

func listenersRequest() []byte {
	request := make([]byte, unix.SizeofNlMsghdr+diagRequestSize)
	binary.NativeEndian.PutUint32(request, uint32(len(request)))
	binary.NativeEndian.PutUint16(request[4:], tcpDiagGetSock)
	binary.NativeEndian.PutUint16(request[6:], unix.NLM_F_REQUEST|unix.NLM_F_DUMP)
	binary.NativeEndian.PutUint32(request[unix.SizeofNlMsghdr+diagStatesAt:], 1<<unix.BPF_TCP_LISTEN)
	return request
}

func parseListener(message []byte) Listener {
	address := netip.AddrFrom16([16]byte(message[diagAddressAt:])).Unmap()
	if message[0] == unix.AF_INET {
		address = netip.AddrFrom4([4]byte(message[diagAddressAt:]))
	}
	return Listener{
		ID:      binary.NativeEndian.Uint32(message[diagInodeAt:]),
		Address: netip.AddrPortFrom(address, binary.BigEndian.Uint16(message[diagPortAt:])),
	}
}

// Holder finds a process that has the socket open. The pid is 0 if none can be seen.
func (l Listener) Holder() (pid int, name string) {
	socket := fmt.Sprintf("socket:[%d]", l.ID)
	for _, row := range processTable() {
		for _, fd := range dirNames(procPath(row.PID, "fd")) {
			if target, err := os.Readlink(procPath(row.PID, "fd/"+fd)); err == nil && target == socket {
				return row.PID, row.name
			}
		}
	}
	return 0, ""
}
