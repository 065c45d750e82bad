package taskfs

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"tasks/taskfs/journal"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// The records of a copy, or of a root that another host holds, describe tasks that are
// someone else's. This file gathers the evidence on that, task.RootEvidence.Judge decides,
// and Ownership.locked, which every write goes through, enforces the decision.

// survey is the evidence on a root, and the judgement.
type survey struct {
	task.RootEvidence
	task.Standing
	unindexed bool
	current   bool // the identity says all that this caller would write in it
}

// surveyRoot costs four system calls and a small read, unless something has changed.
func surveyRoot(r *Root) (survey, error) {
	stored, err := readIdentity(r.path)
	if err != nil {
		return survey{}, err
	}
	here, err := siteOf(r.path)
	if errors.Is(err, fs.ErrNotExist) {
		return survey{current: true}, nil
	} else if err != nil {
		return survey{}, err
	}
	evidence := task.RootEvidence{Stored: stored, Here: here, Path: r.path, Active: true}
	if stored != nil && unchanged(stored, here, r) {
		evidence.Here.Host = stored.Host
		return survey{RootEvidence: evidence, current: true}, nil
	}
	evidence.Here.Host = thisMachine(r.host.Boot)
	if stored != nil {
		evidence.Twin = findTwin(stored, here)
	} else {
		evidence.SubmittedTo = submittedElsewhere(r)
	}
	if evidence.Twin == nil {
		evidence.SupervisedAt, evidence.Supervised = supervisedElsewhere(r)
	}
	// Activity is the dearest evidence, and matters only if it would make the root foreign.
	if standing := evidence.Judge(); standing.Foreign() {
		evidence.Active, err = hasActiveTask(r, standing.Provenance)
	}
	return survey{RootEvidence: evidence, Standing: evidence.Judge(), unindexed: indexLost(r)}, err
}

func unchanged(stored *task.Identity, here task.Site, r *Root) bool {
	sameHost := stored.Host.Boot == r.host.Boot && (r.host.Boot != "" || stored.Host == thisMachine(""))
	return sameHost && stored.SameInode(here) && stored.Device == here.Device && slices.Contains(stored.Paths, textutil.Bytes(r.path))
}

// submittedElsewhere looks for the original of a root that only the first release has written.
// That release stored no path but what is in a queued task's environment.
func submittedElsewhere(r *Root) string {
	var keys []task.Key
	view := r.View()
	for _, owner := range view.Owners() {
		for ref := range view.Newest(WithStatus(owner, task.Queued)) {
			keys = append(keys, ref.Key)
			break
		}
	}
	for _, key := range append(keys, unindexedKeys(r)...) {
		if path := submittersRoot(r, key); path != "" {
			return path
		}
	}
	return ""
}

// unindexedKeys is all tasks if the index is lost, as it is during an adoption. Ask after reading
// the index, which may go at any time.
func unindexedKeys(r *Root) []task.Key {
	if !indexLost(r) {
		return nil
	}
	keys, _ := r.allKeys() // what cannot be read is no evidence
	return keys
}

// submittersRoot is the root that the environment of a first-release task names, if that is
// another and has the task too. What cannot be read is no evidence.
func submittersRoot(r *Root, key task.Key) string {
	record, err := r.Load(key)
	if err != nil || record.Caller.Context != "" {
		return ""
	}
	env, err := r.Environment(record)
	if err != nil {
		return ""
	}
	variables := map[string]string{}
	for _, setting := range env {
		name, value, _ := strings.Cut(setting, "=")
		variables[name] = value
	}
	other := &Root{path: cmp.Or(variables["TASKS_DIR"], defaultPathIn(variables["XDG_STATE_HOME"], variables["HOME"]))}
	if !filepath.IsAbs(other.path) || other.Tag() == r.Tag() {
		return ""
	}
	if theirs, err := other.Load(key); err == nil && theirs.CreatedAt.Equal(record.CreatedAt) {
		return other.path
	}
	return ""
}

// supervisedElsewhere looks for a running task whose supervisor lives, but holds the liveness
// lock of another root. It returns the path of that root, if it can be seen.
func supervisedElsewhere(r *Root) (path string, found bool) {
	if r.host.OpenFiles == nil {
		return "", false
	}
	var keys []task.Key
	for _, running := range r.View().Running() {
		keys = append(keys, running.Key)
	}
	for _, key := range append(keys, unindexedKeys(r)...) {
		record, unsupervised := r.Dir(key).unsupervisedRun()
		if !unsupervised {
			continue
		}
		run := r.Dir(key).Runtime().LaunchedBy(*record.Run)
		files, alive := r.host.OpenFiles(task.Binding{Process: run.Supervisor, Space: run.Space})
		for _, file := range files {
			if other, held := strings.CutSuffix(file, "/"+taskDir(key)); held && TagOf(other) != r.Tag() {
				return other, true
			}
		}
		// Its files cannot be seen. Had it just let go of this root's lock, it would have settled.
		if _, still := r.Dir(key).unsupervisedRun(); alive && len(files) == 0 && still {
			return "", true
		}
	}
	return "", false
}

// unsupervisedRun returns the record of a running task whose liveness lock is known to be free.
func (d Dir) unsupervisedRun() (*task.Record, bool) {
	if alive, err := d.Runtime().Alive(); alive || err != nil {
		return nil, false
	}
	record, _, err := d.load()
	return record, err == nil && record.Status == task.Running
}

// hasActiveTask reports whether any task is queued or running, or has a hook due.
func hasActiveTask(r *Root, provenance task.Provenance) (bool, error) {
	isActive := func(key task.Key) bool {
		record, _, err := r.Dir(key).load()
		return err == nil && record.NeedsEnvironment()
	}
	view := r.View()
	sets := []Set{DueHooks}
	for _, owner := range view.Owners() {
		sets = append(sets, WithStatus(owner, task.Queued))
	}
	if slices.ContainsFunc(view.Running(), func(run Running) bool { return isActive(run.Key) }) {
		return true, nil
	}
	for ref := range view.Oldest(sets...) {
		if isActive(ref.Key) {
			return true, nil
		}
	}
	// The files of a copy were read at different times, and a host that lost power may have left
	// tasks that only the journal knows.
	if provenance == task.Copy || indexLost(r) {
		keys, err := r.allKeys()
		if err != nil || slices.ContainsFunc(keys, isActive) {
			return true, err
		}
	}
	if provenance == task.Copy && hardLinked(journal.Path(&r.tree)) { // it goes on with the original
		return false, nil
	}
	journaled, err := journaledRecords(r)
	pending := func(record *task.Record) bool {
		return record.NeedsEnvironment() && !r.Dir(record.Key()).aheadOf(record)
	}
	if err != nil {
		return false, err
	}
	return slices.ContainsFunc(journaled, pending), view.Err()
}

// hardLinked reports whether a file has another name, as in a copy made by cp -l.
func hardLinked(path string) bool {
	var stat unix.Stat_t
	return unix.Lstat(path, &stat) == nil && stat.Nlink > 1
}
