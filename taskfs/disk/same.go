package disk

import "os"

// SameFile reports whether two paths are equal, or lead to one file or directory.
func SameFile(a, b string) bool {
	if a == b {
		return true
	}
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}
