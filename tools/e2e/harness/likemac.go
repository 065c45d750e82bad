//go:build likemac

package harness

// likeMac gives the binary under test the limits of macOS.
const likeMac = true
