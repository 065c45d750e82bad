//go:build linux && likemac

package proc

import (
	"os"
	"strings"
)

// environ hides that of the system's own programs, as macOS does.
func environ(pid int) []string {
	program, err := os.Readlink(procPath(pid, "exe"))
	if err != nil || strings.HasPrefix(program, "/bin/") || strings.HasPrefix(program, "/usr/bin/") {
		return nil
	}
	return Environ(pid)
}

func sessionTag(int) string { return "" }
