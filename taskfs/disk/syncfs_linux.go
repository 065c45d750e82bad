//go:build !likemac

package disk

import "golang.org/x/sys/unix"

func syncFS(dir File) error { return unix.Syncfs(dir.FD) }
