package ipc

import "golang.org/x/sys/unix"

func peerOf(fd int) (Peer, error) {
	peer, err := unix.GetsockoptXucred(fd, unix.SOL_LOCAL, unix.LOCAL_PEERCRED)
	if err != nil {
		return Peer{}, err
	}
	return Peer{UID: int(peer.Uid)}, nil
}
