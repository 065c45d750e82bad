package proc

import "net/netip"

// Listener is a TCP socket that accepts connections.
type Listener struct {
	ID      uint32 // its inode, which tells it from a later one at the same address
	Address netip.AddrPort
}

// OnLoopback reports whether an address is 127.0.0.1 or ::1, or the wildcard that takes them in.
func OnLoopback(address netip.Addr) bool {
	address = address.Unmap().WithZone("")
	return address.IsUnspecified() || address == netip.IPv6Loopback() || address == netip.AddrFrom4([4]byte{127, 0, 0, 1})
}

// maxListenerIDs keeps a record small on a machine with very many servers.
const maxListenerIDs = 1024

// ListenerIDs identifies the sockets that take connections from loopback now, as far as that is known.
func ListenerIDs() (ids []uint32) {
	listeners := Listeners()
	for _, l := range listeners[:min(len(listeners), maxListenerIDs)] {
		ids = append(ids, l.ID)
	}
	return ids
}
