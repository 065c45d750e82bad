package disk_test

import (
	"os"
	"path/filepath"
	"testing"

	"tasks/taskfs/disk"
	"tasks/tools/e2e/harness"
)

func TestFileThatIsReplacedThroughFUSEIsNeverMissing(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("needs root")
	}
	view, unmount, err := harness.MountPrivately(t.TempDir(), "bindfs", t.TempDir())
	if err != nil {
		t.Skipf("needs bindfs: %v", err)
	}
	t.Cleanup(unmount)
	path := filepath.Join(view, "record")
	replace := func() {
		if err := disk.ReplaceFile(path, []byte("whole")); err != nil {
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
			if data, err := disk.ReadFile(path); string(data) != "whole" {
				t.Errorf("read %q: %v", data, err)
			}
		}
	}
}
