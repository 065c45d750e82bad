package task

import (
	"crypto/sha256"
	"encoding/hex"
	"strconv"
	"strings"
	"unicode/utf8"

	"tasks/taskfs/textutil"
)

// Item is the input that a task of `tasks each` was made for.
type Item struct {
	Index  int              `json:"index"` // from 1
	Values []textutil.Bytes `json:"values"`
}

// Member names one piece of a group's work, however many tasks have tried it. Running a group
// again makes the same names, and so finds what has been done.
type Member string

// WorkDigest is the same for equal work.
type WorkDigest [12]byte

// NewMember names the nth piece of a run, from 1, among those with equal work.
func NewMember(work WorkDigest, nth int) Member {
	return Member(hex.EncodeToString(work[:]) + "-" + strconv.Itoa(nth))
}

const groupQueuePrefix = "group:"

// GroupQueue names the queue that bounds how many of a group's tasks run at once. Groups
// belong to an owner, and queues to all.
func GroupQueue(owner, group string) string {
	name := groupQueuePrefix + group
	if owner != DefaultOwner {
		name = groupQueuePrefix + FileName(owner) + "/" + group
	}
	if utf8.RuneCountInString(name) > MaxNameLength {
		sum := sha256.Sum256([]byte(name))
		name = groupQueuePrefix + hex.EncodeToString(sum[:10])
	}
	return name
}

// InGroupQueue reports whether the task's queue exists only for its group.
func (s *Spec) InGroupQueue() bool { return s.Jobs > 0 && strings.HasPrefix(s.Queue, groupQueuePrefix) }

// For is Get for the queue of a task, which says how to make that of its group.
func (qs Queues) For(s *Spec) Queue {
	if _, exists := qs[s.Queue]; !exists && s.InGroupQueue() {
		return Queue{Slots: s.Jobs, Transient: true}
	}
	return qs.Get(s.Queue)
}
