//go:build darwin || likemac

package proc

const hasSubreaper = false

// AdoptOrphans does nothing here: a tree is found by its session and its mark.
func AdoptOrphans() {}

// peekChild cannot look before it reaps, so it returns the -1 that means any child to wait4.
func peekChild() (pid int, hasChildren bool) { return -1, true }
