package disk

import (
	"os/exec"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

func TestFileThatIsReplacedThroughFUSEIsNeverMissing(t *testing.T) {
	view := t.TempDir()
	if unix.Geteuid() != 0 || exec.Command("bindfs", t.TempDir(), view).Run() != nil {
		t.Skip("needs root, and bindfs")
	}
	t.Cleanup(func() {
		if err := unix.Unmount(view, unix.MNT_DETACH); err != nil {
			t.Error(err)
		}
	})
	path := filepath.Join(view, "record")
	replace := func() {
		if err := ReplaceFile(path, []byte("whole")); err != nil {
			t.Error(err)
		}
	}
	replace()

	// A reader that is overtaken three times in a row would still miss, so each gets one rename to race with.
	for range 300 {
		replaced := make(chan struct{})
		go func() {
			replace()
			close(replaced)
		}()
		for done := false; !done; {
			select {
			case <-replaced:
				done = true
			default:
			}
			if data, err := ReadFile(path); string(data) != "whole" {
				t.Errorf("read %q: %v", data, err)
			}
		}
	}
}
