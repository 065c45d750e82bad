// Package shell parses a shell line, to tell which shell it needs (Chooser), which programs it
// calls (Programs), and how to quote an item for a place in it (Template). Only the line is read,
// never a script that it calls.
//
// People write lines for the bash in their terminal, and /bin/sh is often dash, which gives some
// of them another meaning without complaint: "prog &> log" puts prog in the background. So plain
// POSIX runs under /bin/sh, and a line that uses what only bash has, under bash (judge.go).
//
// An item must stay text. Its quotes suit its place (quote.go), and a place where a shell would
// evaluate even quoted text is refused (evaluated.go).
package shell

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"

	"tasks/exec/proc"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// Choice is the shell for a line, and what its author should be told.
type Choice struct {
	Program string
	Notes   []string
}

// Chooser chooses shells. It remembers where it found programs, so it serves one batch.
type Chooser struct {
	setting  string
	programs map[search]string
}

type search struct{ name, path string }

// NewChooser returns a Chooser. setting is the shell for all lines, or empty.
func NewChooser(setting string) *Chooser {
	return &Chooser{setting: setting, programs: map[search]string{}}
}

// Choose judges a line that will run with the given environment.
func (c *Chooser) Choose(line string, env []string) Choice {
	choice := Choice{Program: task.DefaultShell}
	if space := falseSpace(line); space != "" {
		choice.Notes = append(choice.Notes, fmt.Sprintf("the shell line holds %s, which does not separate words: retype it as a space", space))
	}
	if c.setting != "" {
		choice.Program = c.setting
		return choice
	}
	j := judge{env: env, hasProgram: func(name string) bool { return c.find(name, env) != "" }}
	bashism := j.line(line)
	if bashism == "" {
		return choice
	}
	if bash := c.findBash(env); bash != "" {
		choice.Program = bash
		return choice
	}
	choice.Notes = append(choice.Notes, fmt.Sprintf("the shell line needs bash for %s, but there is none on PATH: it runs under %s, which may misread it",
		textutil.Quote(bashism), task.DefaultShell))
	return choice
}

// findBash tries the caller's PATH too, which a task's may have been narrowed from.
func (c *Chooser) findBash(env []string) string {
	if bash := c.find("bash", env); bash != "" {
		return bash
	}
	return c.find("bash", os.Environ())
}

func (c *Chooser) find(name string, env []string) string {
	key := search{name, proc.Getenv(env, "PATH")}
	path, known := c.programs[key]
	if !known {
		path = Find(name, env)
		c.programs[key] = path
	}
	return path
}

// Find returns the absolute path of a program that can be run, or "". It does not look in a
// task's directory, whatever PATH says.
func Find(name string, env []string) string {
	path, err := proc.Find(name, "/", env)
	if err != nil || unix.Access(path, unix.X_OK) != nil {
		return ""
	}
	return path
}
