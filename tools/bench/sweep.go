package main

import (
	"os"
	"path/filepath"
	"time"
)

// sweeping cancels a long queue, and then prunes what that leaves.
func (b *bench) sweeping(bin string) []row {
	n := b.bulkSize()
	root := b.queuedRoot(bin, n)
	cancel := costRows("`cancel --all` of "+count(n), func() cost { return b.contended(root, bin, "cancel", "--all") })
	prune := costRows("`prune` of "+count(n), func() cost { return b.contended(root, bin, "prune", "--older-than", "0") })
	return append(cancel, prune...)
}

// removingBesideWriter removes one task while the file system has much else to write.
func (b *bench) removingBesideWriter(bin string) []row {
	const runs = 5
	megabytes := 1000 / b.shrink
	root := b.root(bin)
	remove := func(unwritten int) cost {
		b.run(root, bin, "run", "--id", "old", "--wait", "true")
		b.flush()
		path := b.unwrittenFile(unwritten)
		stop := b.keepSubmitting(root, bin)
		took := b.run(root, bin, "rm", "old")
		worst, err := stop()
		b.check(err)
		b.check(os.Remove(path))
		return cost{time: took, worstWait: worst}
	}
	rowOf := func(work string, part func(cost) time.Duration) row {
		beside := func(unwritten int) trial { return func() time.Duration { return part(remove(unwritten)) } }
		return timed(work+" beside "+count(megabytes)+" MB of unwritten data", runs, beside(megabytes), rival{"an idle disk", beside(0)})
	}
	return []row{
		rowOf("`rm`", func(c cost) time.Duration { return c.time }),
		rowOf("another caller's `run` during `rm`", func(c cost) time.Duration { return c.worstWait }),
	}
}

// unwrittenFile makes a file of so many megabytes, and leaves it to the kernel to write.
func (b *bench) unwrittenFile(megabytes int) (path string) {
	path = filepath.Join(b.scratch(), "file")
	file, err := os.Create(path)
	if err != nil {
		b.check(err)
		return path
	}
	block := make([]byte, 1e6)
	for range megabytes {
		_, err := file.Write(block)
		b.check(err)
	}
	b.check(file.Close())
	return path
}
