// Package vm tests tasks on a real Debian guest with systemd: through power cuts, a reboot and
// logouts. tools/vm-test makes the guest's disk, with the files of guest/, and runs these tests.
// Without it they are skipped.
//
// The tests share one guest and run one at a time, each in a directory and a root of its own.
// A new one starts with newTrial, logs in, and runs shell scripts in that session.
package vm
