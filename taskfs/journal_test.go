package taskfs

import (
	"os"
	"sync"
	"testing"

	"tasks/taskfs/disk"
	"tasks/taskfs/journal"
)

func TestAwaitPublishedSeesTheWholeTransaction(t *testing.T) {
	root := newRoot(t)
	seen := make(chan error)
	root.tree.Wake = func(string) { // in the middle of publishing
		if journal.Publishing(&root.tree) == 0 {
			t.Error("the transaction does not show as under way")
		}
		go func() {
			root.Journal().AwaitPublished()
			_, err := os.Stat(root.abs("last"))
			seen <- err
		}()
	}
	err := root.Update(func(tx *Tx) error {
		tx.files.add(journal.Wake, "fifo")
		tx.last.put("last", nil)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	if err := <-seen; err != nil {
		t.Error(err)
	}
	if journal.Publishing(&root.tree) != 0 {
		t.Error("a finished transaction shows as under way")
	}
}

func TestAReadingThatACommitDividesIsRepeated(t *testing.T) {
	root := newRoot(t)
	var first, second bool
	midway := make(chan struct{})
	read := make(chan struct{})
	root.tree.Wake = func(string) {
		close(midway)
		<-read
	}
	committed := make(chan error)
	go func() {
		committed <- root.Update(func(tx *Tx) error {
			tx.files.put("first", nil)
			tx.files.add(journal.Wake, "fifo")
			tx.last.put("second", nil)
			return nil
		})
	}()
	<-midway
	finishCommit := sync.OnceValue(func() error {
		close(read)
		return <-committed
	})
	root.Journal().ReadBetweenCommits(func() {
		first = disk.Exists(root.abs("first"))
		second = disk.Exists(root.abs("second"))
		if err := finishCommit(); err != nil {
			t.Fatal(err)
		}
	})
	if !first || !second {
		t.Errorf("the last reading saw first: %v, second: %v", first, second)
	}
}

func TestRevisionMovesWithEachCommit(t *testing.T) {
	root := newRoot(t)
	seen := map[Revision]bool{root.Journal().Revision(): true}
	for i := range 4 {
		err := root.Update(func(tx *Tx) error {
			tx.last.put("last", nil)
			return nil
		})
		if err == nil && i%2 == 1 { // the journal then ends where it did before
			err = root.Journal().Checkpoint()
		}
		if err != nil {
			t.Fatal(err)
		}
		revision := root.Journal().Revision()
		if seen[revision] {
			t.Errorf("commit %d left an earlier revision", i)
		}
		seen[revision] = true
		if root.Journal().Revision() != revision {
			t.Error("it moved with no commit")
		}
	}
}
