package main

func emptyRoot(r *runner) tool { return tool{env: []string{"TASKS_DIR=" + r.scratch()}} }

// newRoot returns a fresh state root, with a queue "two" of two slots.
func newRoot(r *runner, bin string) tool {
	root := emptyRoot(r)
	r.run(root, bin, "queue", "set", "two", "--slots", "2")
	r.cleanUpWith(root, bin, "cancel", "--all", "--force")
	return root
}

// pausedRoot returns a fresh root whose queue "two" starts nothing. It needs no cleaning up
// beyond the launcher, which leaves when the root has gone.
func pausedRoot(r *runner, bin string) tool {
	root := emptyRoot(r)
	r.run(root, bin, "queue", "set", "two", "--slots", "2")
	r.run(root, bin, "queue", "pause", "two")
	return root
}

// queuedRoot is a pausedRoot with n tasks in that queue.
func queuedRoot(r *runner, bin string, n int) tool {
	root := pausedRoot(r, bin)
	r.run(root, bin, "run", "--queue", "two", "--batch", linesFile(r, n, "true"))
	return root
}

// lacks reports whether a binary, of an earlier commit, has no such verb.
func lacks(r *runner, bin, verb string) bool {
	return emptyRoot(r).command(r.ctx, bin, verb, "--help").Run() != nil
}
