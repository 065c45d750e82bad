//go:build !darwin && !likemac

package ipc

const fifosCanBePolled = true
