package taskfs

import (
	"strings"

	"tasks/taskfs/task"
)

const memberKind = "member"

// membersOf is the tasks that do the work of an owner's group. It is paged by task.Member and not
// by age, so that finding the tries at one item reads one page in 256.
func membersOf(owner, group string) Set { return keyed(memberKind, owner+"/"+group) }

func isMemberSet(set string) bool { return strings.HasPrefix(set, keyedDir+memberKind+"/") }

func memberPage(member task.Member) string {
	return task.FileName(string(member[:min(len(member), 2)]))
}

// Tries lists the tasks that were made for one member of a group. The owner is a file name.
func (v *View) Tries(owner, group string, member task.Member) (refs []Ref) {
	for _, line := range v.index.Containing(string(membersOf(owner, group)), memberPage(member), " "+string(member)) {
		if ref, detail, ok := parseLine(line); ok && detail == string(member) {
			refs = append(refs, ref)
		}
	}
	return refs
}
