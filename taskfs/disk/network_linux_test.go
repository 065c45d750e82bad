package disk

import (
	"errors"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
)

// fuseDir mounts bindfs in a namespace of its own. A mount of the machine's would be copied into the
// sandboxes of other tests, and make one that is started again a different place.
func fuseDir(t *testing.T) string {
	t.Helper()
	view := t.TempDir()
	const script = `bindfs "$0" "$1" && echo mounted && cat && umount -l "$1"`
	holder := exec.Command("unshare", "-m", "sh", "-c", script, t.TempDir(), view)
	release, inErr := holder.StdinPipe()
	said, outErr := holder.StdoutPipe()
	if err := errors.Join(inErr, outErr, holder.Start()); err != nil {
		t.Skipf("needs unshare: %v", err)
	}
	t.Cleanup(func() { _, _ = release.Close(), holder.Wait() }) // it fails if nothing was mounted
	if _, err := said.Read(make([]byte, 16)); err != nil {
		t.Skip("needs root, and bindfs")
	}
	return filepath.Join("/proc", strconv.Itoa(holder.Process.Pid), "root", view)
}

func TestFileThatIsReplacedThroughFUSEIsNeverMissing(t *testing.T) {
	path := filepath.Join(fuseDir(t), "record")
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
