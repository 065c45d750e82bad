package mcp

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"tasks/exec"
	"tasks/exec/output"
	"tasks/taskfs"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/units"
)

type outputArguments struct {
	TaskID *string `json:"task_id,omitempty" jsonschema:"A task's id or name, or @ for the newest. Required unless tasks are selected."`
	pageArguments
	setArguments
}

// pageArguments says what to read of each task.
type pageArguments struct {
	Tail     *int        `json:"tail,omitempty" jsonschema:"Only the last N lines."`
	Head     *int        `json:"head,omitempty" jsonschema:"Only the first N lines."`
	MaxBytes *units.Size `json:"max_bytes,omitempty" jsonschema:"At most this much: the end of the output, or with since or new the next page."`
	Since    *int64      `json:"since,omitempty" jsonschema:"Read on from this cursor: 0, or an earlier next_cursor."`
	New      bool        `json:"new,omitempty" jsonschema:"Only what new has not returned before."`
	Stdout   bool        `json:"stdout,omitempty" jsonschema:"Only stdout."`
	Stderr   bool        `json:"stderr,omitempty" jsonschema:"Only stderr."`
	Plain    bool        `json:"plain,omitempty" jsonschema:"No escape codes, and only the last frame of a progress line."`
	Raw      bool        `json:"raw,omitempty" jsonschema:"An agent's log, instead of its last message."`
	Screen   bool        `json:"screen,omitempty" jsonschema:"What a tty task's terminal shows, as plain text, instead of its log."`

	Timestamps bool   `json:"timestamps,omitempty" jsonschema:"Start each line with when it arrived."`
	Grep       string `json:"grep,omitempty" jsonschema:"Only the lines whose plain text matches this regular expression. The whole log is searched, and head and tail count matches."`
	Context    *int   `json:"context,omitempty" jsonschema:"With grep, also this many lines around each match."`
}

// LargestPage keeps a reply well within what clients will buffer.
const LargestPage = 1 << 20

func (s Server) outputTool() tool {
	t := newTool("task_output",
		"Read what a task has printed so far, or an agent's last message. It does not wait. Once the task has finished, it also gives the exit code and any error. "+
			"Of selected tasks it reads the newest 50, which share max_bytes.",
		// With new it moves a cursor, so it is not read-only.
		sdk.ToolAnnotations{Title: "Read a task's output", DestructiveHint: new(false), OpenWorldHint: new(false)},
		s.readOutput)
	t.outputs = []*jsonschema.Schema{outputSchemaOf[exec.Page](), outputSchemaOf[setPages]()}
	t.input.Properties["max_bytes"].Description += fmt.Sprintf(" The default is %d, and the most %d.", int64(s.PageSize), LargestPage)
	return t
}

// pageOrPages encodes as whichever of the two is set.
type pageOrPages struct {
	*exec.Page
	*setPages
}

// setPages is the output of a set's newest tasks, oldest first.
type setPages struct {
	Tasks []*exec.Page `json:"tasks"`
	More  bool         `json:"more"`
}

func (s Server) readOutput(c *call, in outputArguments) (out pageOrPages, err error) {
	selection, err := in.selection(optional(in.TaskID)...)
	if err != nil {
		return out, err
	}
	if err := selection.Check(); err != nil {
		return out, err
	}
	query, err := in.query(s.PageSize)
	if err != nil {
		return out, err
	}
	switch {
	case selection.IsBlank():
		err = errNoTask()
	case selection.IsSet() && (in.Screen || query.Paging()):
		err = fault.Invalidf("screen, since and new are for one task at a time")
	case selection.IsSet():
		out.setPages, err = readSet(c.m, selection, query)
	case in.Screen:
		out.Page, err = readScreen(c, *in.TaskID, in.pageArguments)
	default:
		out.Page, err = readNamed(c.m, *in.TaskID, query)
	}
	return out, err
}

func readNamed(m *exec.Manager, ref string, query output.Query) (*exec.Page, error) {
	key, err := m.Resolve(ref)
	if err != nil {
		return nil, err
	}
	return readPage(m, key, query)
}

func readPage(m *exec.Manager, key task.Key, query output.Query) (*exec.Page, error) {
	excerpt, err := m.Output.Read(key, query)
	if err != nil {
		return nil, err
	}
	return excerpt.Page()
}

// readSet shares one page's bytes among the tasks, so that the reply is no longer than a task's.
func readSet(m *exec.Manager, selection exec.Selection, query output.Query) (*setPages, error) {
	members, err := m.Select.ToRead(selection)
	if err != nil {
		return nil, err
	}
	newest := members[max(len(members)-exec.DefaultLimit, 0):]
	pages := &setPages{Tasks: []*exec.Page{}, More: len(newest) < len(members)}
	if len(newest) > 0 {
		query.MaxBytes = max(query.MaxBytes/units.Size(len(newest)), 1)
	}
	for _, t := range newest {
		page, err := readPage(m, t.Key(), query)
		if errors.Is(err, taskfs.ErrNoTask) { // removed since it was selected
			continue
		}
		if err != nil {
			return nil, err
		}
		pages.Tasks = append(pages.Tasks, page)
	}
	return pages, nil
}

func readScreen(c *call, ref string, in pageArguments) (*exec.Page, error) {
	if in != (pageArguments{Screen: true, Plain: in.Plain}) {
		return nil, fault.Invalidf("screen is the whole screen, so it takes no other argument")
	}
	key, err := c.m.Resolve(ref)
	if err != nil {
		return nil, err
	}
	ctx, release := c.within(nil)
	defer release()
	return c.m.Terminals.Screen(ctx, key)
}

func (in *pageArguments) query(pageSize units.Size) (output.Query, error) {
	q := output.NewQuery()
	switch {
	case in.Head != nil && in.Tail != nil:
		return q, fault.Invalidf("head and tail cannot be used together")
	case in.New && in.Since != nil:
		return q, fault.Invalidf("new and since cannot be used together")
	}
	q.ChooseStreams(in.Stdout, in.Stderr)
	q.MaxBytes = pageSize
	q.New = in.New
	q.Raw = in.Raw
	q.Plain = in.Plain
	q.Timestamps = in.Timestamps
	q.WholeCharacters = true
	if err := setCount("tail", in.Tail, &q.Tail); err != nil {
		return q, err
	}
	if err := setCount("head", in.Head, &q.Head); err != nil {
		return q, err
	}
	if err := setCount("since", in.Since, &q.Since); err != nil {
		return q, err
	}
	if err := setCount("max_bytes", in.MaxBytes, &q.MaxBytes); err != nil {
		return q, err
	}
	q.MaxBytes = min(cmp.Or(q.MaxBytes, LargestPage), LargestPage)
	err := in.setSearch(&q)
	return q, err
}

func (in *pageArguments) setSearch(q *output.Query) (err error) {
	if err := setCount("context", in.Context, &q.Context); err != nil {
		return err
	}
	switch {
	case q.Context > output.MaxContext:
		return fault.Invalidf("context must be from 0 to %d", output.MaxContext)
	case in.Grep != "":
		q.Grep, err = output.ParsePattern(in.Grep)
	case q.Context > 0:
		return fault.Invalidf("context needs grep")
	}
	return err
}
