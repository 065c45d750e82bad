package disk

import "golang.org/x/sys/unix"

// The magic numbers of cluster file systems that package unix lacks.
const (
	lustreMagic = 0x0BD00BD0
	gpfsMagic   = 0x47504653
	beegfsMagic = 0x19830326
	gfs2Magic   = 0x01161970
	panfsMagic  = 0xAAD7AAEA
	vboxsfMagic = 0x786F4256
)

// OnNetwork reports whether path is on a file system that other hosts may have mounted too.
func OnNetwork(path string) bool {
	var stat unix.Statfs_t
	if unix.Statfs(path, &stat) != nil {
		return false
	}
	switch uint32(stat.Type) {
	case unix.NFS_SUPER_MAGIC, unix.SMB_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC, unix.CIFS_SUPER_MAGIC, unix.FUSE_SUPER_MAGIC,
		unix.V9FS_MAGIC, unix.CEPH_SUPER_MAGIC, unix.AFS_SUPER_MAGIC, unix.AFS_FS_MAGIC, unix.CODA_SUPER_MAGIC, unix.OCFS2_SUPER_MAGIC,
		lustreMagic, gpfsMagic, beegfsMagic, gfs2Magic, panfsMagic, vboxsfMagic:
		return true
	}
	return false
}
