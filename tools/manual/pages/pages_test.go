package pages

import (
	"reflect"
	"testing"
)

func TestParse(t *testing.T) {
	text := "# A title\n```sh\n# no heading\n[no](link)\n```\n## `.env` files, too\n" +
		"See [`this`](a.md#b), not `[x](y)`.\n```text\nno block\n```\n```toml\none\n```\n```\ntwo\n```\n"
	want := Page{
		Path: "docs/internals/page.md", Text: text,
		Anchors: []string{"a-title", "env-files-too"},
		Links:   []string{"a.md#b"},
		Blocks: []Block{
			{"internals/page/opening", "sh", "# no heading\n[no](link)\n"},
			{"internals/page/env-files-too", "toml", "one\n"},
			{"internals/page/env-files-too.2", "", "two\n"},
		},
	}
	if got := Parse(want.Path, text); !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLinesAreNamedAfterTheirBlock(t *testing.T) {
	want := []Block{{"page/top:1", "sh", "one\n"}, {"page/top:2", "sh", "two\n"}}
	if got := (Block{"page/top", "sh", "one\ntwo\n"}).Lines(); !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
