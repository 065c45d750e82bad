//go:build !likemac

package proc

import "strings"

func environ(pid int) []string { return Environ(pid) }

// sessionTag is the scheduler's autogroup, which every setsid numbers afresh.
func sessionTag(pid int) string {
	tag, _, _ := strings.Cut(string(readProc(procPath(pid, "autogroup"))), " ")
	return strings.TrimPrefix(tag, "/autogroup-")
}
