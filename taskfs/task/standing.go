package task

import (
	"slices"

	"tasks/taskfs/textutil"
)

// Identity is what a root records about itself: identity.json. A copy carries it along, and
// gives itself away by not fitting it.
type Identity struct {
	ID string `json:"id"` // a copy shares it until it becomes a root of its own
	Site
	Paths []textutil.Bytes `json:"paths"` // by which the root has been reached
}

// Site is a directory, as one host sees it.
type Site struct {
	Inode uint64 `json:"inode"`
	// Born is when format.json was made, or 0 if unknown. It tells a directory from a later
	// one that was given the same inode.
	Born    int64   `json:"born,omitempty"`
	Device  uint64  `json:"device"` // means nothing in another boot
	Network bool    `json:"network,omitempty"`
	Host    Machine `json:"host"`
}

// Machine identifies a host. Any field may be empty.
type Machine struct {
	Name string `json:"name"`
	ID   string `json:"machine_id,omitempty"`
	Boot string `json:"boot_id"`
}

// Is reports whether both are one host. Containers share its boot under other names, and
// cloned hosts share a machine id, so that proves nothing alone.
func (m Machine) Is(other Machine) bool {
	sameID := m.ID == other.ID || m.ID == "" || other.ID == ""
	return m.SameBoot(other) || m.Name == other.Name && sameID
}

// SameBoot reports whether both are known to share one running kernel.
func (m Machine) SameBoot(other Machine) bool { return m.Boot != "" && m.Boot == other.Boot }

// SameInode reports whether both are one directory, or a snapshot and its source.
func (s Site) SameInode(other Site) bool {
	return s.Inode == other.Inode && (s.Born == other.Born || s.Born == 0 || other.Born == 0)
}

// Twin is another directory that has a root's id, at one of its recorded paths.
type Twin struct {
	Path string
	Fits bool // it is the directory that its own identity describes
}

// RootEvidence is all that bears on whose tasks a root's records describe.
type RootEvidence struct {
	Stored *Identity // nil if only the first release has written the root
	Here   Site
	Path   string // by which it is reached now
	Twin   *Twin
	// Supervised says that a recorded supervisor lives, and holds the liveness lock of some
	// other directory: that of the root at SupervisedAt, if known.
	Supervised   bool
	SupervisedAt string
	// SubmittedTo is, for a root with no identity, another root that has one of its queued
	// tasks, and is where that task's submitter had its root by default.
	SubmittedTo string
	Active      bool // some task is queued or running, or has a hook due
}

// Provenance is how a directory came by its records.
type Provenance int

// The provenances. Each says what is to be done with the root.
const (
	// Original: it is where they were written, under whatever path. Use it.
	Original Provenance = iota
	// Restored: it takes the place of an original that has gone. Adopt it.
	Restored
	// IdleCopy: its original exists, but they have no task to share. Adopt it under a new id.
	IdleCopy
	// Copy: its active tasks are the original's. Only read it.
	Copy
	// OtherHost: its active tasks are another host's. Only read it.
	OtherHost
)

// Standing is a Provenance, and the path of the original or the name of the host, if known.
type Standing struct {
	Provenance Provenance
	Holder     string
}

// Foreign reports whether the root may only be read.
func (s Standing) Foreign() bool { return s.Provenance == Copy || s.Provenance == OtherHost }

// HolderName names the original, or the host, for a message.
func (s Standing) HolderName() string {
	switch {
	case s.Provenance == OtherHost && s.Holder == "":
		return "another host"
	case s.Provenance == OtherHost:
		return "host " + s.Holder
	case s.Holder == "":
		return "another root"
	}
	return s.Holder
}

// Judge decides whose a root is. Nothing else does.
func (e RootEvidence) Judge() Standing {
	original, copied := e.original()
	switch {
	case e.Active && e.heldElsewhere():
		return Standing{OtherHost, e.Stored.Host.Name}
	case copied && e.Active:
		return Standing{Copy, original}
	case copied:
		return Standing{IdleCopy, original}
	case e.Stored == nil || e.fits():
		return Standing{Provenance: Original}
	}
	return Standing{Provenance: Restored}
}

// heldElsewhere allows for a file server, which sees as local what its clients do not.
func (e RootEvidence) heldElsewhere() bool {
	if e.Stored == nil {
		return false
	}
	shared := e.Here.Network || e.Stored.Network && e.Stored.SameInode(e.Here)
	return shared && !e.Stored.Host.Is(e.Here.Host)
}

// fits reports whether this is the directory that the identity describes.
func (e RootEvidence) fits() bool {
	remounted := e.Here.Network && e.knownPath() // an automounter gives each mount a new number
	return e.Stored.SameInode(e.Here) && (!e.otherDevice() || remounted)
}

func (e RootEvidence) otherDevice() bool {
	return e.Stored.Host.SameBoot(e.Here.Host) && e.Stored.Device != e.Here.Device
}

func (e RootEvidence) knownPath() bool {
	return slices.Contains(e.Stored.Paths, textutil.Bytes(e.Path))
}

// original finds the directory of which this one is a copy.
func (e RootEvidence) original() (path string, found bool) {
	switch {
	case e.Stored == nil && e.SubmittedTo != "":
		return e.SubmittedTo, true
	case e.Stored == nil:
		return e.SupervisedAt, e.Supervised
	case e.fits() && e.knownPath():
		return "", false
	// If the root has moved and a copy lies at its old path, it is that one which does not fit.
	case e.Twin != nil && (e.Twin.Fits || !e.fits()):
		return e.Twin.Path, true
	case e.knownPath(): // restored in place: supervisors go by the path, so they are this root's now
		return "", false
	case e.Supervised:
		return e.SupervisedAt, true
	case e.Here.Network && e.Stored.SameInode(e.Here) && e.otherDevice():
		return "", true // a second mount, through which no liveness lock can be seen
	}
	return "", false
}
