// Package stack grows a goroutine's stack while that is cheap.
//
// Growing a stack that is deep in calls reads the tables of every function on it, which a new
// process has yet to page in. Importing this package spares the main goroutine that: it imports
// nothing, so it is initialised before the libraries are.
package stack

func init() { Grow() }

// Grow gives the calling goroutine as much stack as a transaction needs.
func Grow() { reserve(-1) }

// reserve has a large frame, which it does not touch unless it is given an index.
//
//go:noinline
func reserve(index int) byte {
	if index < 0 {
		return 0
	}
	var frame [48 << 10]byte
	frame[index] = 1
	return frame[index/2]
}
