// Package project reads a project's file, tasks.toml or a Procfile, as a batch with names. It
// starts nothing and knows no state root.
//
// Invariants:
//   - An entry's keys go through the table of options that batch lines use.
//   - A file is checked whole, and each error names its line.
//   - Relative paths start at the file's directory, wherever the caller is.
package project

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tasks/exec/request"
	"tasks/exec/request/option"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// MaxEntries bounds a project file.
const MaxEntries = 500

// Entry is one task of a project. Its dependencies are the names of other entries.
type Entry struct {
	request.Request
	WantedPort int // where the search for its $PORT starts, or 0 if it gets none

	line       int
	needsLines map[string]int // where each dependency is named
	settings   []string       // its keys and values, for the digest
}

// Read returns a file's entries, each after those that it depends on.
func Read(file File) ([]*Entry, error) {
	data, err := files.ReadAll(file.Path(), "project file", task.MaxConfigBytes)
	if err != nil {
		return nil, err
	}
	env, err := readDotEnv(file.Dir)
	if err != nil {
		return nil, err
	}
	r := &reader{file: file, env: env}
	if strings.EqualFold(filepath.Ext(file.Name), ".toml") {
		err = r.readTOML(data)
	} else {
		err = r.readProcfile(data)
	}
	if err != nil {
		return nil, err
	}
	for _, entry := range r.entries {
		entry.Project.Needs = entry.dependencyNames()
		entry.Project.Definition = entry.digest()
	}
	return r.inOrder()
}

// files refuses a FIFO, which would block a command that only came across it.
var files = request.Files{RegularOnly: true}

func readDotEnv(dir string) ([]string, error) {
	path := filepath.Join(dir, ".env")
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && info.IsDir() { // Python's virtual environments go by that name too
		return nil, nil
	}
	return files.ReadEnvFile(path)
}

// reader collects the entries of one file.
type reader struct {
	file    File
	env     []string // from .env
	entries []*Entry
}

func (r *reader) source(line int) string { return fmt.Sprintf("%s, line %d", r.file.Name, line) }

func (r *reader) errorAt(line int, err error) error { return fmt.Errorf("%s: %w", r.source(line), err) }

func (r *reader) add(name string, line int) (*Entry, error) {
	if err := task.CheckName("name", name); err != nil {
		return nil, err
	}
	if first := find(r.entries, name); first != nil {
		return nil, fault.Invalidf("%s is already defined, on line %d", textutil.Quote(name), first.line)
	}
	if len(r.entries) == MaxEntries {
		return nil, fault.Invalidf("a project holds at most %d tasks", MaxEntries)
	}
	entry := &Entry{Request: request.New(), line: line, needsLines: map[string]int{}}
	entry.Name = name
	entry.Source = r.source(line)
	entry.Cwd = textutil.Bytes(r.file.Dir)
	entry.Env = textutil.Strings[textutil.Bytes](r.env)
	entry.Project = &task.Project{Dir: textutil.Bytes(r.file.Dir), File: textutil.Bytes(r.file.Name)}
	r.entries = append(r.entries, entry)
	return entry, nil
}

func find(entries []*Entry, name string) *Entry {
	i := slices.IndexFunc(entries, func(entry *Entry) bool { return entry.Name == name })
	if i < 0 {
		return nil
	}
	return entries[i]
}

func (e *Entry) dependencyNames() (names []string) {
	for _, dependency := range e.After {
		names = append(names, dependency.ID)
	}
	return names
}

// digest tells whether an entry's definition has changed. It leaves out the caller's environment,
// the comments, and the order of entries and keys.
func (e *Entry) digest() string {
	env := task.MergeEnv(textutil.Strings[string](e.Env))
	slices.Sort(env)
	slices.Sort(e.settings)
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", e.settings, env, e.Prompt))
	return hex.EncodeToString(sum[:16])
}

// ErrUnknownName refuses a name that is none of a project's.
func ErrUnknownName(name string, known []string) error {
	problem := fault.Invalidf("the project has no task %s", textutil.Quote(name))
	if near := option.Nearest(name, known); near != "" {
		return problem.Hintf("did you mean %s?", near)
	}
	return problem.Hintf("it has: %s", textutil.Clip(strings.Join(known, ", "), 200))
}

// Names lists the names of entries.
func Names(entries []*Entry) (names []string) {
	for _, entry := range entries {
		names = append(names, entry.Name)
	}
	return names
}

// Requests lists the requests of entries.
func Requests(entries []*Entry) (requests []*request.Request) {
	for _, entry := range entries {
		requests = append(requests, &entry.Request)
	}
	return requests
}
