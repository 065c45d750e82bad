package index

import (
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"tasks/taskfs/disk"
	"tasks/taskfs/journal"
)

var testRules = Rules{
	KeepsPages:  func(set string) bool { return set == "kept" },
	DropsDir:    func(set string) bool { return set == "brief" },
	CountedFile: func(counter string) (string, bool) { return strings.CutPrefix(counter, "users.") },
}

func lines(set string, texts ...string) (e Entries) {
	for _, text := range texts {
		e.Members = append(e.Members, Member{set, "0", text})
	}
	return e
}

// move stores one Move.
func move(t *testing.T, root string, from, to Entries) {
	t.Helper()
	x := New(root, testRules)
	x.Move(from, to)
	entered, left := x.Ops()
	tree := journal.Tree{Path: root, Exists: func() bool { return true }}
	if err := tree.WriteUnjournaled(slices.Concat(entered, left)); err != nil || x.Err() != nil {
		t.Fatal(err, x.Err())
	}
}

func expectFile(t *testing.T, path, want string) {
	t.Helper()
	if data, err := os.ReadFile(path); err != nil || string(data) != want {
		t.Errorf("%s holds %q (%v), want %q", path, data, err, want)
	}
}

func TestMembersJoinAndLeave(t *testing.T) {
	root := t.TempDir()
	move(t, root, Entries{}, lines("s", "a", "b"))
	move(t, root, lines("s", "a", "b"), lines("s", "b", "c"))
	expectFile(t, root+"/index/s/0", "-a\n+b\n+c\n")
	if got := New(root, testRules).Lines("s", "0"); !slices.Equal(got, []string{"b", "c"}) {
		t.Errorf("the members are %q", got)
	}
}

func TestUnstoredChangesAreVisibleAndCancelOut(t *testing.T) {
	x := New(t.TempDir(), testRules)
	x.Move(Entries{}, lines("kind/s", "a"))
	if !slices.Equal(x.Pages("kind/s"), []string{"0"}) || !slices.Equal(x.Subsets("kind"), []string{"s"}) {
		t.Errorf("the pages are %q, and the sets %q", x.Pages("kind/s"), x.Subsets("kind"))
	}
	x.Move(lines("kind/s", "a"), Entries{})
	if entered, left := x.Ops(); len(entered)+len(left) > 0 {
		t.Errorf("the ops are %+v and %+v", entered, left)
	}
}

func TestEmptyPagesFollowTheRules(t *testing.T) {
	for set, want := range map[string][2]bool{"kept": {true, true}, "plain": {true, false}, "brief": {false, false}} {
		root := t.TempDir()
		move(t, root, Entries{}, lines(set, "a"))
		move(t, root, lines(set, "a"), Entries{})
		dir := root + "/index/" + set
		if got := [2]bool{disk.Exists(dir), disk.Exists(dir + "/0")}; got != want {
			t.Errorf("of %s, the directory and the page exist: %v, want %v", set, got, want)
		}
	}
}

func TestAMostlyDeadPageIsCompactedWhenItGrows(t *testing.T) {
	root := t.TempDir()
	var dead []string
	for i := range 2 * compactAbove {
		dead = append(dead, strconv.Itoa(i))
	}
	move(t, root, Entries{}, lines("s", append(dead, "old")...))
	move(t, root, lines("s", dead...), Entries{})
	expectFile(t, root+"/index/s/0", "-"+strings.Join(dead, "\n-")+"\n+old\n")
	move(t, root, Entries{}, lines("s", "new"))
	expectFile(t, root+"/index/s/0", "+old\n+new\n")
}

func TestCompactingHidesNoMemberMidway(t *testing.T) {
	root := t.TempDir()
	var dead []string
	for i := range 2 * compactAbove {
		dead = append(dead, strconv.Itoa(i))
	}
	move(t, root, Entries{}, lines("s", append(dead, "stays", "goes")...))
	move(t, root, lines("s", dead...), Entries{})
	x := New(root, testRules)
	x.Move(lines("s", "goes"), lines("s", "comes"))
	entered, left := x.Ops()
	tree := journal.Tree{Path: root}
	for _, step := range []struct {
		ops  []journal.Op
		want string
	}{{entered, "+goes\n+stays\n+comes\n"}, {left, "-goes\n+stays\n+comes\n"}} {
		if err := tree.WriteUnjournaled(step.ops); err != nil {
			t.Fatal(err)
		}
		expectFile(t, root+"/index/s/0", step.want)
	}
}

func TestAHalfWrittenLineIsNoMember(t *testing.T) {
	if got := newPage([]byte("+a\n+b")).lines(); !slices.Equal(got, []string{"a"}) {
		t.Errorf("the members are %q", got)
	}
}

func TestACountedFileGoesWithItsLastUser(t *testing.T) {
	root := t.TempDir()
	if err := os.WriteFile(root+"/shared", []byte("x"), disk.FileMode); err != nil {
		t.Fatal(err)
	}
	user := Entries{Counters: []string{"users.shared"}}
	counter := root + "/" + CounterPath("users.shared")
	move(t, root, Entries{}, user) // the first user is implied
	expectFile(t, counter, "                   2\n")
	move(t, root, user, Entries{})
	expectFile(t, root+"/shared", "x")
	move(t, root, user, Entries{})
	if disk.Exists(root+"/shared") || disk.Exists(counter) {
		t.Error("the file or its counter stayed")
	}
}

func TestCompareFindsWhatIsMissingOrExtra(t *testing.T) {
	root := t.TempDir()
	move(t, root, Entries{}, lines("same", "a", "b"))
	move(t, root, Entries{}, lines("extra", "a"))
	move(t, root, Entries{}, Entries{Counters: []string{"n"}})
	x := NewBlank(root, testRules)
	x.Move(Entries{}, lines("same", "b", "a"))
	x.Move(Entries{}, lines("missing", "a"))
	want := Differences{
		Pages:    []WrongPage{{"extra", "index/extra/0", []string{}}, {"missing", "index/missing/0", []string{"a"}}},
		Counters: []WrongCount{{"n", 0, 1}},
	}
	if got, err := x.Compare(); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v, want %+v", got, err, want)
	}
}
