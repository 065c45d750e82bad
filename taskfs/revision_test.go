package taskfs

import "testing"

func TestRevisionMovesWithEachCommit(t *testing.T) {
	root := newRoot(t)
	seen := map[Revision]bool{root.Revision(): true}
	for i := range 4 {
		err := root.Update(func(tx *Tx) error {
			tx.last.put("last", nil)
			return nil
		})
		if err == nil && i%2 == 1 { // the journal then ends where it did before
			err = root.EmptyJournal()
		}
		if err != nil {
			t.Fatal(err)
		}
		revision := root.Revision()
		if seen[revision] {
			t.Errorf("commit %d left an earlier revision", i)
		}
		seen[revision] = true
		if root.Revision() != revision {
			t.Error("it moved with no commit")
		}
	}
}
