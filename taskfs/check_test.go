package taskfs

import (
	"os"
	"testing"
)

func TestAnUnlockedCheckOfAChangingRootBlamesNothing(t *testing.T) {
	root := newRoot(t)
	if err := os.MkdirAll(root.Dir("default/job").Path(), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(root.Dir("default/job").file(recordFile), []byte("junk"), 0o600); err != nil {
		t.Fatal(err)
	}
	findings, err := root.Doctor().checkUnlocked(func(_, _ int) {})
	if err != nil || len(findings.Problems) == 0 {
		t.Fatalf("an idle root gave %v, %v", findings.Problems, err)
	}
	findings, err = root.Doctor().checkUnlocked(func(_, _ int) {
		err := root.Update(func(tx *Tx) error {
			tx.last.put("last", nil)
			return nil
		})
		if err != nil {
			t.Error(err)
		}
	})
	if err == nil || len(findings.Problems) > 0 {
		t.Errorf("a changing root gave %v, %v", findings.Problems, err)
	}
}
