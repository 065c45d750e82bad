package harness

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
)

// MountPrivately runs a command, with dir as its last argument, in a mount namespace of its own, and
// returns a path to dir through /proc. A mount of the machine's would be copied into the sandboxes
// of other tests, and make one that is started again a different place.
func MountPrivately(dir string, command ...string) (path string, unmount func(), err error) {
	namespaces := "-Urm"
	if os.Geteuid() == 0 {
		namespaces = "-m"
	}
	const script = `"$@" "$0" && echo mounted && cat && umount -l "$0"`
	holder := exec.Command("unshare", append([]string{namespaces, "sh", "-c", script, dir}, command...)...)
	release, inErr := holder.StdinPipe()
	says, outErr := holder.StdoutPipe()
	holder.Stderr = holder.Stdout
	if err := errors.Join(inErr, outErr, holder.Start()); err != nil {
		return "", nil, err
	}
	unmount = func() { _, _ = release.Close(), holder.Wait() } // it fails if nothing was mounted
	line, _ := bufio.NewReader(says).ReadString('\n')          // what it has said tells enough
	if line != "mounted\n" {
		unmount()
		return "", nil, errors.New(line)
	}
	return fmt.Sprintf("/proc/%d/root%s", holder.Process.Pid, dir), unmount, nil
}
