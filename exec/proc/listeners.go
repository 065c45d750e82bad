package proc

import "net/netip"

// Listener is a TCP socket that accepts connections.
type Listener struct {
	ID      uint32 // its inode, which tells it from a later one at the same address
	Address netip.AddrPort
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
