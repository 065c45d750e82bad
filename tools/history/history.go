// Package history gets an earlier commit of this repository out of git, and builds it.
package history

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Export writes the files of a commit into dir, which must exist.
func Export(commit, dir string) error {
	// In a subdirectory, git archive would give only that.
	top, err := exec.Command("git", "rev-parse", "--show-toplevel").Output()
	if err != nil {
		return fmt.Errorf("finding the git repository: %w", err)
	}
	archive := filepath.Join(dir, "commit.tar")
	err = run(exec.Command("git", "-C", strings.TrimSpace(string(top)), "archive", "-o", archive, "--end-of-options", commit))
	if err != nil {
		return fmt.Errorf("reading commit %s, which a shallow clone may lack: %w", commit, err)
	}
	if err := run(exec.Command("tar", "-xf", archive, "-C", dir)); err != nil {
		return err
	}
	return os.Remove(archive)
}

// Build builds the module that holds the directory source, as a release is built.
func Build(source, bin string) error {
	cmd := exec.Command("go", "build", "-trimpath", "-buildvcs=false", "-tags=urfave_cli_no_docs", "-o", bin, "tasks")
	cmd.Dir = source
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	return run(cmd)
}

func run(cmd *exec.Cmd) error {
	out, err := cmd.CombinedOutput()
	if err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, out)
	}
	return nil
}
