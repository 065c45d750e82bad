package journal

import (
	"os"
	"reflect"
	"testing"

	"tasks/taskfs/disk"
)

func TestDiscardIsNeverRedoneAndKeepsTheRest(t *testing.T) {
	f := newFixture(t)
	f.commit(Op{Kind: MakeDir, Path: "d"}, put("d/old", "x"), put("a", "one"))
	f.commit(Op{Kind: Discard, Path: "d"}, put("b", "two"))
	f.commit(Op{Kind: MakeDir, Path: "d"})
	check(t, disk.WriteFile(f.tree.abs("d/unjournaled"), []byte("new"), false))
	for _, lost := range []string{"a", "b", "trash"} {
		check(t, os.RemoveAll(f.tree.abs(lost)))
	}
	f.restart("second")
	f.expect(map[string]string{"a": "one", "b": "two", "d/unjournaled": "new"})
}

func TestDiscardEmptiesAJournalThatCannotBeCopied(t *testing.T) {
	f := newFixture(t)
	f.commit(put("a", "first"))
	f.commit(Op{Kind: MakeDir, Path: "d"}, put("d/f", "secret"))
	check(t, f.file.Write([]byte("damage"), headerSize+entryHeaderSize))
	f.commit(Op{Kind: Discard, Path: "d"})
	if f.file.end != headerSize || f.holds("secret") {
		t.Error("the journal was not emptied")
	}
}

func TestCheckpointAtKeepsWhatCameAfterTheMark(t *testing.T) {
	f := newFixture(t)
	f.commit(put("a", "before"))
	mark := f.Mark()
	f.commit(put("b", "after"))
	check(t, f.CheckpointAt(mark))
	if f.holds("before") {
		t.Error("the journal still holds what came before the mark")
	}
	check(t, f.CheckpointAt(mark)) // it is of another journal now
	check(t, os.Remove(f.tree.abs("b")))
	f.restart("second")
	f.expect(map[string]string{"a": "before", "b": "after"})
}

func TestCompactKeepsTheLastOfLikePatches(t *testing.T) {
	patch := func(offset int64, text string) Op {
		return Op{Kind: Patch, Path: "a", Offset: offset, Data: []byte(text)}
	}
	got := compact([]Op{patch(0, "11"), patch(0, "2"), patch(1, "3"), patch(0, "4")})
	if want := []Op{patch(0, "11"), patch(1, "3"), patch(0, "4")}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
