package terminal

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/signal"
	"sync"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"tasks/exec/terminal/screen"
)

// ErrDetached is how Attach ends when the user leaves.
var ErrDetached = errors.New("detached")

// errHungUp is how it ends when the server does, with or without saying so.
var errHungUp = errors.New("the server hung up")

// resetTime is how long a terminal that has stopped reading may keep Attach from returning.
const resetTime = 2 * time.Second

// Attach joins the console to a server until the task ends or its supervisor goes, which is no
// error, or the user detaches, or ctx ends. By then it has restored the console, stopped reading
// from it, and closed conn. If the server went before it had shown anything, the error is ErrNoReply.
func Attach(ctx context.Context, conn *net.UnixConn, console Console) error {
	defer conn.Close()
	keyboard, err := newKeyReader(console.In)
	if err != nil {
		return err
	}
	defer keyboard.close()
	c := &client{Console: console, conn: conn}
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, unix.SIGWINCH, unix.SIGCONT)
	defer signal.Stop(signals)
	before, err := term.MakeRaw(int(c.In.Fd()))
	if err != nil {
		return err
	}
	defer func() { _ = term.Restore(int(c.In.Fd()), before) }() // it fails only if the terminal has gone

	ctx, end := context.WithCancelCause(ctx)
	c.join()
	if c.lender != nil {
		defer c.lender.control.Close()
	}
	reset := make(chan struct{})
	go func() {
		defer close(reset)
		end(c.show(ctx))
	}()
	var typing sync.WaitGroup
	typing.Go(func() { end(c.forwardKeys(keyboard)) })
	c.followSize(ctx, signals)

	conn.Close()
	keyboard.interrupt()
	typing.Wait()
	select {
	case <-reset:
	case <-time.After(resetTime):
	}
	if err := context.Cause(ctx); !errors.Is(err, errHungUp) {
		return err
	}
	return nil
}

type client struct {
	Console
	conn   *net.UnixConn
	lender *lender // nil if the console was not lent
}

// send gives up on a server that does not read, so that the detach key is still seen. A frame may
// then be unfinished, so it hangs up, and show reports that.
func (c *client) send(kind frameKind, data []byte) {
	_ = c.conn.SetWriteDeadline(time.Now().Add(replyTime)) // it fails only once closed, as the write will
	if err := writeFrame(c.conn, kind, data); errors.Is(err, os.ErrDeadlineExceeded) {
		c.conn.Close()
	}
}

func (c *client) sendSize(kind frameKind) { c.send(kind, encodeSize(c.size())) }

// join sends the request.
func (c *client) join() {
	if c.ReadOnly {
		c.sendSize(askWatch)
		return
	}
	if mayLend(c.conn) {
		c.lender, _ = lend(c.conn, c.Console) // without a loan, typing is only a little slower
	}
	if c.lender == nil {
		c.sendSize(askAttach)
	}
}

func (c *client) followSize(ctx context.Context, signals <-chan os.Signal) {
	for {
		select {
		case <-ctx.Done():
			return
		case sig := <-signals:
			if sig == unix.SIGCONT { // a shell has had the terminal meanwhile
				_, _ = term.MakeRaw(int(c.In.Fd())) // it fails only if the terminal has gone
			}
			c.sendSize(resized)
		}
	}
}

func (c *client) forwardKeys(keyboard *keyReader) error {
	if c.lender != nil {
		c.lender.await(keyboard)
		if c.lender.recall() {
			return ErrDetached
		}
	}
	buf := make([]byte, 16<<10)
	for {
		n, err := keyboard.Read(buf)
		if err != nil { // a terminal that has gone has left the task running too
			return ErrDetached
		}
		keys, _, detach := bytes.Cut(buf[:n], []byte{c.DetachKey})
		if len(keys) > 0 && !c.ReadOnly {
			c.send(typed, keys)
		}
		if detach {
			return ErrDetached
		}
	}
}

const saveTitle, restoreTitle = "\x1b[22;0t", "\x1b[23;0t"

// show writes the server's output to the console, and at the end undoes what that has set.
func (c *client) show(ctx context.Context) error {
	// leave takes the console back to the start of a line on the main screen.
	var leave string
	defer func() { _, _ = c.Out.WriteString(leave + restoreTitle) }() // it fails only if the terminal has gone
	if c.lender != nil {
		defer c.lender.recall() // the server must not write after the reset
	}
	if _, err := c.Out.WriteString(saveTitle); err != nil {
		return err
	}
	from := bufio.NewReaderSize(c.conn, 64<<10)
	onAlternate := false
	var f frame
	for ctx.Err() == nil && f.read(from, largestReply) == nil {
		switch f.kind {
		case refused:
			return Refusal(f.data)
		case ended:
			if !onAlternate {
				leave = screen.Reset
			}
			return errHungUp
		case showMain:
			leave = screen.Reset + "\r\n\x1b[J"
		case showAlternate:
			leave = screen.LeaveAlternate + screen.Reset
		default:
			continue
		}
		onAlternate = f.kind == showAlternate
		if _, err := c.Out.Write(f.data); err != nil {
			return fmt.Errorf("writing to the terminal: %w", err)
		}
		if c.lender != nil {
			c.send(shown, nil)
		}
	}
	if leave == "" {
		return ErrNoReply
	}
	return errHungUp
}
