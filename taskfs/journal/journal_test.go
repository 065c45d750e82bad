package journal

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"tasks/taskfs/disk"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// fixture is a journal in a tree of its own.
type fixture struct {
	*Journal
	t       *testing.T
	woken   []string
	replays int
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{t: t}
	f.open(&Tree{
		Path:        t.TempDir(),
		Boot:        "first",
		Exists:      func() bool { return true },
		TrashName:   func() string { return "trash/x" },
		Wake:        func(path string) { f.woken = append(f.woken, filepath.Base(path)) },
		Init:        func() error { return nil },
		AfterReplay: func() error { f.replays++; return nil },
	})
	t.Cleanup(func() { f.Close() })
	return f
}

func (f *fixture) open(tree *Tree) {
	j, err := Open(tree)
	check(f.t, err)
	f.Journal = j
	check(f.t, j.Recover())
}

func unlocked() bool { return false }

// restart is the next holder of the lock, who must find something to recover.
func (f *fixture) restart(boot string) {
	f.t.Helper()
	f.Close()
	f.tree.Boot = boot
	if !NeedsRecovery(f.tree, unlocked) {
		f.t.Error("no recovery seems needed")
	}
	f.open(f.tree)
	if NeedsRecovery(f.tree, unlocked) {
		f.t.Error("recovery is still needed")
	}
}

func (f *fixture) commit(ops ...Op) {
	f.t.Helper()
	check(f.t, f.Commit(ops, InOrder, nil))
}

// expect compares every file but the journal, staged ones included.
func (f *fixture) expect(want map[string]string) {
	f.t.Helper()
	got := map[string]string{}
	files := os.DirFS(f.tree.Path)
	check(f.t, fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || name == fileName {
			return err
		}
		data, err := fs.ReadFile(files, name)
		got[name] = string(data)
		return err
	}))
	if !maps.Equal(got, want) {
		f.t.Errorf("the files are %q, want %q", got, want)
	}
}

// holds reports whether a text is anywhere in the journal's file.
func (f *fixture) holds(text string) bool {
	f.t.Helper()
	data, err := os.ReadFile(Path(f.tree))
	check(f.t, err)
	return bytes.Contains(data, []byte(text))
}

func put(path, text string) Op { return Op{Kind: Put, Path: path, Data: []byte(text)} }

func TestCommitCarriesOutEachKind(t *testing.T) {
	f := newFixture(t)
	f.commit(Op{Kind: MakeDir, Path: "d"}, put("d/f", "kept"), put("a", "one"), put("b", "x"), put("set/page", "x"))
	f.commit(
		Write("a", 3, []byte(" two")),
		Op{Kind: Patch, Path: "a", Data: []byte("O")},
		Op{Kind: Remove, Path: "b"},
		Op{Kind: RemoveUp, Path: "set/page"},
		Op{Kind: Discard, Path: "d"},
		Op{Kind: Wake, Path: "fifo"},
	)
	f.expect(map[string]string{"a": "One two", "trash/x/f": "kept"})
	if disk.Exists(f.tree.abs("set")) || !slices.Equal(f.woken, []string{"fifo"}) {
		t.Errorf("the empty directory stayed, or the wrong FIFOs were woken: %q", f.woken)
	}
	if f.holds("kept") {
		t.Error("the journal still holds what was discarded")
	}
}

func TestFailedCommitChangesNothing(t *testing.T) {
	f := newFixture(t)
	f.commit(put("a", "old"))
	refusal := errors.New("refused")
	err := f.Commit([]Op{put("a", "new"), {Kind: Own, Path: "own"}}, InOrder, []func() error{
		func() error { return disk.WriteFile(f.tree.abs("own"), nil, false) },
		func() error { return refusal },
	})
	if !errors.Is(err, refusal) || NeedsRecovery(f.tree, unlocked) {
		t.Errorf("the commit returned %v, or left its entry", err)
	}
	f.expect(map[string]string{"a": "old"})
}

func TestRecoverAfterAKill(t *testing.T) {
	ops := []Op{put("a", "new"), put("b", "new")}
	before := map[string]string{"a": "old"}
	after := map[string]string{"a": "new", "b": "new"}
	tear := func(f *fixture) error {
		if _, err := f.file.begin(ops); err != nil {
			return err
		}
		return f.file.Write([]byte("torn"), f.file.end+entryHeaderSize)
	}
	stage := func(f *fixture) error {
		_, err := f.stage(ops)
		return err
	}
	commit := func(f *fixture) error { return f.file.commit() }
	publishOne := func(f *fixture) error { return f.tree.publish(ops[0]) }
	type steps []func(*fixture) error
	for name, test := range map[string]struct {
		steps steps
		want  map[string]string
	}{
		"torn":           {steps{tear}, before},
		"prepared":       {steps{stage}, before},
		"committed":      {steps{stage, commit}, after},
		"half published": {steps{stage, commit, publishOne}, after},
	} {
		for _, boot := range []string{"first", "second"} {
			t.Run(name+"/"+boot+" boot", func(t *testing.T) {
				f := newFixture(t)
				f.commit(put("a", "old"))
				for _, step := range test.steps {
					check(t, step(f))
				}
				if NeedsRecovery(f.tree, func() bool { return true }) {
					t.Error("a transaction in progress is taken for a crash")
				}
				f.restart(boot)
				f.expect(test.want)
			})
		}
	}
}

func TestRecoverDoesNotWriteAPatchedFileAgain(t *testing.T) {
	ops := []Op{put("page", "+a"), {Kind: Patch, Path: "page", Data: []byte("-")}}
	for published := range len(ops) + 1 {
		f := newFixture(t)
		_, err := f.stage(ops)
		check(t, err)
		staged, err := os.Open(f.tree.abs("page" + disk.StagedSuffix))
		check(t, err)
		check(t, f.file.commit())
		check(t, each(ops[:published], f.tree.publish))
		f.restart("first")
		f.expect(map[string]string{"page": "-a"})
		before, err := staged.Stat()
		check(t, errors.Join(err, staged.Close()))
		if after, err := os.Stat(f.tree.abs("page")); err != nil || !os.SameFile(before, after) {
			t.Errorf("after %d ops, the recovery needed room for a new file (%v)", published, err)
		}
	}
}

func TestReplayRestoresLostWrites(t *testing.T) {
	f := newFixture(t)
	f.commit(put("a", "one"), put("b", "x"))
	f.commit(Write("a", 3, []byte(" two")), Op{Kind: Remove, Path: "b"})
	check(t, os.Truncate(f.tree.abs("a"), 0))
	check(t, disk.WriteFile(f.tree.abs("b"), []byte("x"), false))
	f.restart("second")
	f.expect(map[string]string{"a": "one two"})
	if f.replays != 1 {
		t.Errorf("AfterReplay ran %d times", f.replays)
	}
}

func TestReplayOfADamagedJournalTurnsNothingBack(t *testing.T) {
	f := newFixture(t)
	f.commit(put("a", "old"))
	second := f.file.end
	f.commit(put("a", "new"))
	check(t, f.file.Write([]byte("damage"), second+entryHeaderSize))
	f.restart("second")
	f.expect(map[string]string{"a": "new"})
}

func TestCheckpointErasesEntries(t *testing.T) {
	f := newFixture(t)
	f.commit(put("a", "secret"))
	check(t, f.Checkpoint())
	if f.holds("secret") {
		t.Error("the journal still holds the entry")
	}
}

func TestCompactKeepsWhatDecidesTheEnd(t *testing.T) {
	removal := Op{Kind: Remove, Path: "d"}
	got := compact([]Op{put("a", "old"), put("d/f", "x"), put("a", "one"), Write("a", 3, []byte(" two")), removal})
	if want := []Op{put("a", "one two"), removal}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
