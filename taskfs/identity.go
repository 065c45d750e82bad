package taskfs

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"tasks/taskfs/disk"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// maxPaths bounds the paths that an identity remembers.
const maxPaths = 16

// readIdentity returns nil if the root at path has none. The file is not always synced, so a
// damaged one counts as none.
func readIdentity(path string) (*task.Identity, error) {
	var identity task.Identity
	found, err := readJSON(path+"/"+identityFile, &identity)
	if errors.Is(err, ErrDamaged) {
		return nil, nil
	}
	if !found || identity.ID == "" {
		return nil, err
	}
	return &identity, nil
}

// siteOf describes the root at path, less the host.
func siteOf(path string) (task.Site, error) {
	var stat unix.Stat_t
	if err := unix.Stat(path, &stat); err != nil {
		return task.Site{}, &fs.PathError{Op: "stat", Path: path, Err: err}
	}
	return task.Site{
		Inode:   stat.Ino,
		Born:    birthTime(path + "/" + formatFile),
		Device:  uint64(stat.Dev), //nolint:unconvert // it is narrower on macOS
		Network: disk.OnNetwork(path),
	}, nil
}

// thisMachine leaves empty what it cannot read.
func thisMachine(boot string) task.Machine {
	machine := task.Machine{Boot: boot}
	if name, err := os.Hostname(); err == nil {
		machine.Name = name
	}
	if id, err := disk.ReadFile("/etc/machine-id"); err == nil {
		machine.ID = string(bytes.TrimSpace(id))
	}
	return machine
}

// findTwin looks for another directory with the root's id. A path that cannot be read has none.
func findTwin(identity *task.Identity, here task.Site) *task.Twin {
	for _, recorded := range identity.Paths {
		path := string(recorded)
		site, err := siteOf(path)
		if err != nil || site.Device == here.Device && site.Inode == here.Inode {
			continue
		}
		if theirs, err := readIdentity(path); err == nil && theirs != nil && theirs.ID == identity.ID {
			return &task.Twin{Path: path, Fits: theirs.SameInode(site)}
		}
	}
	return nil
}

// identity is what the root should say of itself once it is this caller's.
func (s survey) identity() task.Identity {
	identity := task.Identity{ID: fmt.Sprintf("%016x", rand.Uint64()), Site: s.Here}
	switch {
	case s.Stored == nil:
	case s.Provenance == task.Original:
		identity.ID = s.Stored.ID
		identity.Paths = slices.Clone(s.Stored.Paths)
		if s.Stored.Host.SameBoot(s.Here.Host) { // a container must not rename its host
			identity.Host = s.Stored.Host
		}
	case s.Provenance == task.Restored: // other backups of it are still its copies
		identity.ID = s.Stored.ID
	}
	// A link may be pointed at a copy later, so the path that it leads to is kept as well.
	if resolved, err := filepath.EvalSymlinks(s.Path); err == nil {
		identity.Paths = withPath(identity.Paths, resolved)
	}
	identity.Paths = withPath(identity.Paths, s.Path)
	return identity
}

// withPath adds a path. To make room it drops the oldest but one: the first is most likely to last.
func withPath(paths []textutil.Bytes, path string) []textutil.Bytes {
	if slices.Contains(paths, textutil.Bytes(path)) {
		return paths
	}
	if len(paths) >= maxPaths {
		paths = slices.Delete(paths, 1, 2)
	}
	return append(paths, textutil.Bytes(path))
}

// writeIdentity replaces identity.json, without a sync.
func writeIdentity(r *Root, identity task.Identity) error {
	data, err := textutil.JSONLine(identity)
	if err != nil {
		return err
	}
	return disk.ReplaceFile(r.abs(identityFile), data)
}
