package taskfs

import (
	"path/filepath"
	"testing"
)

func newRoot(t *testing.T) *Root {
	t.Helper()
	root, err := Open(filepath.Join(t.TempDir(), "root"), Host{BootName: "boot"})
	if err == nil {
		err = root.Create()
	}
	if err != nil {
		t.Fatal(err)
	}
	return root
}

func TestWaitersShow(t *testing.T) {
	root := newRoot(t)
	leave := root.txLock.joinWaiters()
	if !isShared(root.abs(formatFile)) {
		t.Error("a waiter does not show")
	}
	root.txLock.GiveWay() // it returns, though this waiter never takes its turn
	leave()
	err := root.txLock.hold(func() error {
		if isShared(root.abs(formatFile)) {
			t.Error("with nobody waiting, a waiter shows")
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
