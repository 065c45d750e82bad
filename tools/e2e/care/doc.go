// Package care holds the tests of hard conditions that a scenario cannot set up or
// measure: a reboot, a stale read, input past the limits, and a root that an earlier release wrote.
package care
