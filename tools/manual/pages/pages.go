// Package pages reads the manual, which is README.md and the Markdown under docs/, for the
// tests that run its examples and follow its links.
package pages

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Page is one file of the manual.
type Page struct {
	Path    string // from the top of the checkout
	Text    string
	Anchors []string // of its headings
	Links   []string
	Blocks  []Block
}

// Block is a fenced block of code. One that is marked as text, such as a diagram, does not count.
type Block struct {
	// Name is its page and the anchor of its heading, as in queues/leases. Under a page's
	// title it is queues/opening. A second block under one heading is queues/leases.2.
	Name     string
	Language string
	Text     string
}

// Checkout returns the top of the checkout that holds the working directory.
func Checkout() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir, nil
		}
	}
	return "", errors.New("not in a checkout")
}

// Read returns every page.
func Read() ([]Page, error) {
	top, err := Checkout()
	if err != nil {
		return nil, err
	}
	checkout := os.DirFS(top)
	paths := []string{"README.md"}
	err = fs.WalkDir(checkout, "docs", func(name string, _ fs.DirEntry, err error) error {
		if path.Ext(name) == ".md" {
			paths = append(paths, name)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	var pages []Page
	for _, name := range paths {
		text, err := fs.ReadFile(checkout, name)
		if err != nil {
			return nil, err
		}
		pages = append(pages, Parse(name, string(text)))
	}
	return pages, nil
}

// Find returns the blocks whose names match a pattern of path.Match, or else such Lines of them.
// Finding none is an error.
func Find(pattern string) ([]Block, error) {
	pages, err := Read()
	if err != nil {
		return nil, err
	}
	var found []Block
	for _, page := range pages {
		for _, block := range page.Blocks {
			if block.Matches(pattern) {
				found = append(found, block)
				continue
			}
			found = append(found, slices.DeleteFunc(block.Lines(), func(line Block) bool { return !line.Matches(pattern) })...)
		}
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("the manual has no block named %s", pattern)
	}
	return found, nil
}

// Matches reports whether the block's name matches a pattern of path.Match.
func (b Block) Matches(pattern string) bool {
	matched, err := path.Match(pattern, b.Name)
	return err == nil && matched
}

// Lines makes a block of each line, for examples that are alternatives and cannot run in a row.
// The second is named as in reference/tasks-top:2.
func (b Block) Lines() (lines []Block) {
	for text := range strings.Lines(b.Text) {
		lines = append(lines, Block{Name: fmt.Sprintf("%s:%d", b.Name, len(lines)+1), Language: b.Language, Text: text})
	}
	return lines
}

var (
	heading     = regexp.MustCompile(`^(#+) (.*)`)
	link        = regexp.MustCompile(`\]\(([^)]+)\)`)
	inlineCode  = regexp.MustCompile("`[^`]*`")
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
)

// Parse reads as much of Markdown as the manual uses.
func Parse(file, text string) Page {
	page := Page{Path: file, Text: text}
	pageName := strings.TrimSuffix(strings.TrimPrefix(file, "docs/"), ".md")
	section := "opening"
	blocksIn := map[string]int{}
	var open *Block
	for line := range strings.Lines(text) {
		language, isFence := strings.CutPrefix(strings.TrimSpace(line), "```")
		title := heading.FindStringSubmatch(line)
		switch {
		case isFence && open == nil:
			open = &Block{Name: pageName + "/" + section, Language: language}
		case isFence && open.Language == "text":
			open = nil
		case isFence:
			blocksIn[section]++
			if n := blocksIn[section]; n > 1 {
				open.Name += fmt.Sprintf(".%d", n)
			}
			page.Blocks = append(page.Blocks, *open)
			open = nil
		case open != nil:
			open.Text += line
		case title != nil:
			page.Anchors = append(page.Anchors, anchor(title[2]))
			if title[1] != "#" {
				section = anchor(title[2])
			}
		default:
			for _, found := range link.FindAllStringSubmatch(inlineCode.ReplaceAllString(line, ""), -1) {
				page.Links = append(page.Links, found[1])
			}
		}
	}
	return page
}

// anchor is the one that GitHub gives a heading.
func anchor(title string) string {
	return strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(title), ""), " ", "-")
}
