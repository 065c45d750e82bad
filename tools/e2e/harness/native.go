//go:build !likemac

package harness

const likeMac = false
