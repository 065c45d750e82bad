package task

import (
	"testing"

	"tasks/taskfs/textutil"
)

func TestJudge(t *testing.T) {
	type change = func(*RootEvidence)
	var (
		idle       = func(e *RootEvidence) { e.Active = false }
		newPath    = func(e *RootEvidence) { e.Path = "/new" }
		newInode   = func(e *RootEvidence) { e.Here.Inode++ }
		reborn     = func(e *RootEvidence) { e.Here.Born++ }
		noBirth    = func(e *RootEvidence) { e.Here.Born = 0 }
		newDevice  = func(e *RootEvidence) { e.Here.Device++ }
		newBoot    = func(e *RootEvidence) { e.Here.Host.Boot = "boot 2" }
		noBoot     = func(e *RootEvidence) { e.Here.Host.Boot, e.Stored.Host.Boot = "", "" }
		newName    = func(e *RootEvidence) { e.Here.Host.Name = "b" }
		newMachine = func(e *RootEvidence) { e.Here.Host.ID = "machine 2" }
		network    = func(e *RootEvidence) { e.Here.Network = true }
		wasNetwork = func(e *RootEvidence) { e.Stored.Network = true }
		twin       = func(e *RootEvidence) { e.Twin = &Twin{Path: "/root", Fits: true} }
		copyThere  = func(e *RootEvidence) { e.Twin = &Twin{Path: "/root"} }
		supervised = func(e *RootEvidence) { e.Supervised, e.SupervisedAt = true, "/moved" }
		noIdentity = func(e *RootEvidence) { e.Stored = nil }
	)
	original, restored := Standing{Provenance: Original}, Standing{Provenance: Restored}
	for _, c := range []struct {
		name    string
		changes []change
		want    Standing
	}{
		{"as it was", nil, original},
		{"a link, a bind mount or a move", []change{newPath}, original},
		{"a container", []change{newPath, newName, newMachine, noBirth}, original},
		{"a container on a network", []change{network, newPath, newName, newMachine}, original},
		{"a reboot renumbers devices", []change{newBoot, newDevice}, original},
		{"a local disk, renamed and rebooted", []change{newBoot, newName, newMachine}, original},
		{"a reboot on a network", []change{network, newBoot, newDevice}, original},
		{"mounted again", []change{network, newDevice}, original},
		{"moved, with a copy at its old path", []change{newPath, copyThere}, original},
		{"a copy", []change{newPath, newInode, twin}, Standing{Copy, "/root"}},
		{"a copy, after a reboot", []change{newPath, newInode, newBoot, twin}, Standing{Copy, "/root"}},
		{"a copy behind a known link", []change{newInode, twin}, Standing{Copy, "/root"}},
		{"a copy of what was just restored", []change{newPath, newInode, copyThere}, Standing{Copy, "/root"}},
		{"a snapshot", []change{newPath, newDevice, twin}, Standing{Copy, "/root"}},
		{"a snapshot, after a reboot", []change{newPath, newBoot, twin}, Standing{Copy, "/root"}},
		{"a copy of a root that moved", []change{newPath, newInode, supervised}, Standing{Copy, "/moved"}},
		{"a second mount in a container", []change{network, newPath, newDevice}, Standing{Copy, ""}},
		{"an idle copy", []change{newPath, newInode, twin, idle}, Standing{IdleCopy, "/root"}},
		{"restored elsewhere", []change{newPath, newInode}, restored},
		{"restored in place", []change{newInode, supervised}, restored},
		{"restored to the same inode", []change{reborn}, restored},
		{"a snapshot whose source has gone", []change{newPath, newDevice}, restored},
		{"restored from a network to a laptop", []change{wasNetwork, newInode, newBoot, newName}, restored},
		{"another host", []change{network, newBoot, newName, newMachine}, Standing{OtherHost, "a"}},
		{"a cloned host", []change{network, newBoot, newName}, Standing{OtherHost, "a"}},
		{"a namesake", []change{network, newBoot, newMachine}, Standing{OtherHost, "a"}},
		{"hosts with no boot id", []change{network, noBoot, newName}, Standing{OtherHost, "a"}},
		{"the file server", []change{wasNetwork, newBoot, newName}, Standing{OtherHost, "a"}},
		{"an idle host", []change{network, newBoot, newName, newDevice, idle}, original},
		{"the first release's", []change{noIdentity}, original},
		{"a copy of the first release's", []change{noIdentity, supervised}, Standing{Copy, "/moved"}},
	} {
		site := Site{Inode: 1, Born: 1, Device: 1, Host: Machine{"a", "machine 1", "boot 1"}}
		evidence := RootEvidence{Stored: &Identity{"id", site, []textutil.Bytes{"/root"}}, Here: site, Path: "/root", Active: true}
		for _, apply := range c.changes {
			apply(&evidence)
		}
		if got := evidence.Judge(); got != c.want {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}
