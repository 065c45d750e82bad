package main

import (
	"os"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"tasks/commands/render"
	"tasks/taskfs/task"
	"tasks/tools/manual/pages"
)

// maxWords bounds the manual as wc -w counts it, less the generated reference. It is the size of the
// first release's. To add, cut.
const maxWords = 16_854

func inCheckout(t *testing.T, name string) string {
	t.Helper()
	top, err := pages.Checkout()
	if err != nil {
		t.Fatal(err)
	}
	return filepath.Join(top, name)
}

func readFile(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func allPages(t *testing.T) []pages.Page {
	t.Helper()
	all, err := pages.Read()
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func writtenPages(t *testing.T) []pages.Page {
	t.Helper()
	return slices.DeleteFunc(allPages(t), func(page pages.Page) bool { return page.Path == referencePath })
}

func TestManualIsCurrent(t *testing.T) {
	for name, want := range files() {
		if readFile(t, inCheckout(t, name)) != want {
			t.Errorf("%s is stale; run: %s", name, regenerate)
		}
	}
}

func TestManualIsShort(t *testing.T) {
	words := 0
	for _, page := range writtenPages(t) {
		words += len(strings.Fields(page.Text))
	}
	if words > maxWords {
		t.Errorf("the manual has %d words, and may have %d", words, maxWords)
	}
}

func TestLinksResolve(t *testing.T) {
	all := allPages(t)
	anchors := map[string][]string{}
	for _, page := range all {
		anchors[page.Path] = page.Anchors
	}
	for _, page := range all {
		for _, link := range page.Links {
			if strings.HasPrefix(link, "https://") {
				continue
			}
			file, anchor, _ := strings.Cut(link, "#")
			target := page.Path
			if file != "" {
				target = path.Join(path.Dir(page.Path), file)
			}
			if _, err := os.Stat(inCheckout(t, target)); err != nil {
				t.Errorf("%s links to %s, which does not exist", page.Path, target)
			}
			if anchor != "" && !slices.Contains(anchors[target], anchor) {
				t.Errorf("%s links to %s, which is no heading", page.Path, link)
			}
		}
	}
}

func TestEveryProfileFieldIsDocumented(t *testing.T) {
	for kind, section := range map[reflect.Type]render.Section{
		reflect.TypeFor[task.Profile]():  profileFields,
		reflect.TypeFor[task.Selector](): selectorFields,
	} {
		for field := range kind.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if !slices.ContainsFunc(section.Entries, func(entry render.Entry) bool { return entry.Term == name }) {
				t.Errorf("%q has no entry for %s", section.Heading, name)
			}
		}
	}
}
