package ipc

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"tasks/taskfs/disk"
	"tasks/taskfs/task"
	"tasks/taskfs/tasklog"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func acquire(t *testing.T) (live *Live, dir, wake string) {
	dir = t.TempDir()
	wake = dir + "/wake"
	live = &Live{}
	t.Cleanup(live.Close)
	check(t, live.Acquire(dir, wake))
	return live, dir, wake
}

func TestNotificationsArriveInOrder(t *testing.T) {
	live, _, wake := acquire(t)
	unknown := task.NewStop("unheard of", task.BySystem, time.Now())
	sent := []Notification{{Signal: 10}, {Stop: &unknown, Signal: 9}, {KillAt: 7}}
	for _, n := range sent {
		if !Notify(wake, n) {
			t.Fatal("the FIFO has no reader")
		}
	}
	var got []Notification
	for n := range live.Notifications() {
		got = append(got, n)
		if len(got) == len(sent) {
			break
		}
	}
	if want := []Notification{{Signal: 10}, {}, {KillAt: 7}}; !slices.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestNotifyDoesNotWaitForAFullFIFO(t *testing.T) {
	_, _, wake := acquire(t)
	for range 5000 { // more than 64 KiB
		if !Notify(wake, Notification{KillAt: 1 << 40}) {
			t.Fatal("the FIFO has no reader")
		}
	}
}

func TestCloseWakeHangsUpAndKeepsTheLock(t *testing.T) {
	live, dir, wake := acquire(t)
	hangup := WatchHangup(wake)
	if hangup == nil {
		if !fifosCanBePolled {
			t.Skip("macOS cannot poll a FIFO")
		}
		t.Fatal("the FIFO cannot be watched")
	}
	defer hangup.Close()
	go live.CloseWake()
	hangup.Wait()
	if Notify(wake, Notification{}) || !disk.IsLocked(dir) {
		t.Error("the FIFO still has a reader, or the lock went with it")
	}
	live.Close()
	if disk.IsLocked(dir) {
		t.Error("the lock outlived Close")
	}
}

func TestOnlyOneHoldsTheRightToRun(t *testing.T) {
	_, dir, wake := acquire(t)
	second := &Live{}
	defer second.Close()
	if err := second.Acquire(dir, wake); !errors.Is(err, unix.EWOULDBLOCK) || !HasReader(wake) {
		t.Errorf("the second got %v, or took the FIFO from the first", err)
	}
}

func TestALauncherIsAliveWhileItReads(t *testing.T) {
	path := t.TempDir() + "/fifo"
	for range 2 { // the second replaces what the first left
		fifo, err := NewLauncherFIFO(path)
		check(t, err)
		alive := HasReader(path)
		fifo.Close()
		if !alive || HasReader(path) {
			t.Errorf("it had a reader before Close: %v, and after: %v", alive, HasReader(path))
		}
	}
}

func TestHasWriter(t *testing.T) {
	path := t.TempDir() + "/fifo"
	read, write, err := OpenPipe(path)
	check(t, err)
	read.Close()
	held := HasWriter(path)
	write.Close()
	if !held || HasWriter(path) {
		t.Errorf("it had a writer before Close: %v, and after: %v", held, HasWriter(path))
	}
}

func TestRelayHoldsWhatASlowReaderHasNotTaken(t *testing.T) {
	path := t.TempDir() + "/relay"
	var reader RelayReader
	check(t, reader.Open(path))
	defer reader.Close()
	writer := JoinRelay(path)
	writer.Write(tasklog.Stderr, []byte("warning"))
	writer.SetBlocking(false)
	long := strings.Repeat("0123456789", 100_000)
	go func() {
		writer.Write(tasklog.Stdout, []byte(long))
		writer.Close()
	}()
	reader.Finish()
	var stdout, stderr strings.Builder
	check(t, reader.Copy(&stdout, &stderr))
	if stdout.String() != long || stderr.String() != "warning" {
		t.Errorf("got %d of %d bytes, and %q", stdout.Len(), len(long), stderr.String())
	}
}

func TestRelayOutlivesItsReader(t *testing.T) {
	path := t.TempDir() + "/relay"
	var reader RelayReader
	check(t, reader.Open(path))
	writer := JoinRelay(path)
	defer writer.Close()
	reader.Close()
	writer.Write(tasklog.Stdout, []byte("unread"))
	if len(writer.backlog) > 0 || JoinRelay(path) != nil {
		t.Error("output is kept for a reader that has gone")
	}
}

func TestNudgesMerge(t *testing.T) {
	wake := make(chan struct{}, 1)
	Nudge(wake)
	Nudge(wake)
	if len(wake) != 1 {
		t.Errorf("%d wake-ups are pending", len(wake))
	}
}
