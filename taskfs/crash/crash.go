//go:build !crashpoints

// Package crash names the points at which tests kill the process or fail a call.
// Without the crashpoints build tag it compiles to nothing.
package crash

// At is called just before the named action touches path.
func At(_, _ string) error { return nil }

// Boot returns the boot id, which a test may replace.
func Boot(actual string) string { return actual }

// Size returns a size at which behaviour changes, which a test may lower.
func Size(actual int) int { return actual }

// Environ lists the variables that detached processes must inherit.
func Environ() []string { return nil }
