package terminal

import (
	"context"
	"errors"
	"net"
	"strings"
	"time"
)

// Refusal is a server's reason for not doing what was asked.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// ErrNoReply means that the server went away, or did not answer in time.
var ErrNoReply = errors.New("its supervisor did not answer")

// replyTime ends the wait for a supervisor that has been stopped.
const replyTime = 5 * time.Second

// ReadScreen returns the screen as plain text, and closes conn.
func ReadScreen(ctx context.Context, conn net.Conn) (string, error) {
	text, err := ask(ctx, conn, askScreen, nil)
	return string(text), err
}

// Press types the keys that are named as in tmux, and closes conn.
func Press(ctx context.Context, conn net.Conn, names []string) error {
	_, err := ask(ctx, conn, askPress, []byte(strings.Join(names, "\x00")))
	return err
}

func ask(ctx context.Context, conn net.Conn, kind frameKind, data []byte) ([]byte, error) {
	ctx, release := context.WithTimeout(ctx, replyTime)
	defer release()
	context.AfterFunc(ctx, func() { conn.Close() })
	_ = writeFrame(conn, kind, data) // a server that refuses does not read, and its reason comes next
	var reply frame
	if reply.read(conn, largestReply) != nil {
		return nil, ErrNoReply
	}
	if reply.kind == refused {
		return nil, Refusal(reply.data)
	}
	return reply.data, nil
}
