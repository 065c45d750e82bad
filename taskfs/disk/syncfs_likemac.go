//go:build linux && likemac

package disk

func syncFS(dir File) error { return syncTree(dir) }
