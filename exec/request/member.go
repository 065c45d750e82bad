package request

import (
	"crypto/sha256"
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"

	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// Try is a task that had a request's Member. Its Seq tells it from a later task with its id.
type Try struct {
	ID  string
	Seq int64
}

// memberNamer gives each request of one run its identity in its group: a digest of its work, and
// how many of the run's requests have had that digest.
type memberNamer struct {
	here string
	// seen is all that grows with a run: a count for each distinct piece of work.
	seen map[uint64]uint32
}

func newMemberNamer() *memberNamer {
	// If there is no such directory, a request that needs it is refused when it is prepared.
	here, _ := os.Getwd()
	if resolved, err := filepath.EvalSymlinks(here); err == nil {
		here = resolved
	}
	return &memberNamer{here: here, seen: map[uint64]uint32{}}
}

// assign gives a request that is in a group its Member. It must not have been prepared.
func (n *memberNamer) assign(r *Request) {
	if r.Group == "" {
		return
	}
	work := n.digest(r)
	short := binary.BigEndian.Uint64(work[:])
	n.seen[short]++
	r.Member = task.NewMember(work, int(n.seen[short]))
	r.Enrolled = true
}

// digest covers what makes two commands the same, and the item but not its place in the input.
// Records keep it, so it must never change for a given request.
func (n *memberNamer) digest(r *Request) task.WorkDigest {
	dir := string(r.Cwd)
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(n.here, dir)
	}
	env := task.MergeEnv(textutil.Strings[string](r.Env))
	slices.Sort(env)
	var values []textutil.Bytes
	if r.Item != nil {
		values = r.Item.Values
	}
	var data []byte
	for _, list := range [][]string{
		{r.Group, filepath.Clean(dir), r.AgentName, r.Model, string(r.Allow), string(r.Prompt)},
		textutil.Strings[string](r.Command), env, r.Attachments, textutil.Strings[string](values),
	} {
		data = binary.AppendUvarint(data, uint64(len(list)))
		for _, text := range list {
			data = binary.AppendUvarint(data, uint64(len(text)))
			data = append(data, text...)
		}
	}
	sum := sha256.Sum256(data)
	return task.WorkDigest(sum[:])
}
