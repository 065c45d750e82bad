package acp

import (
	"cmp"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// The bounds on the paths that are remembered of one call.
const (
	maxCallPaths = 100
	maxPathBytes = 4096
)

// toolCall is what has been told so far of a call that has not ended.
type toolCall struct {
	id, name, title, path string // the latest of each
	kind                  sdk.ToolKind
	started, denied       bool
	paths                 []string      // all that it was ever said to touch
	summary               task.ToolCall // fixed once it has started, so that its two events describe it alike
}

func clip(text string) string { return task.ToolCall{Input: text}.Clipped().Input }

// clipTitle keeps as much as an approval shows.
func clipTitle(text string) string { return textutil.Clip(text, task.MaxApprovalTitle) }

func callID(told sdk.ToolCallUpdate) string { return clip(string(told.ToolCallId)) }

// merge adds what a message tells of the call.
func (c *toolCall) merge(told sdk.ToolCallUpdate) {
	c.addPaths(pathsOf(told))
	c.name = cmp.Or(clip(valueOf(told.Name.Ptr())), c.name)
	c.title = cmp.Or(clipTitle(valueOf(told.Title.Ptr())), c.title)
	kind := clip(string(valueOf(told.Kind.Ptr())))
	c.kind = cmp.Or(sdk.ToolKind(kind), c.kind)
	if locations := valueOf(told.Locations.Ptr()); len(locations) > 0 {
		c.path = clipTitle(locations[0].Path)
	}
	if !c.started {
		c.summary = task.ToolCall{ID: c.id, Name: cmp.Or(c.name, string(c.kindOrOther())), Input: clip(c.subject())}
	}
}

// pathsOf lists the files that a call says it will touch.
func pathsOf(call sdk.ToolCallUpdate) (paths []string) {
	for _, location := range valueOf(call.Locations.Ptr()) {
		paths = append(paths, location.Path)
	}
	for _, content := range valueOf(call.Content.Ptr()) {
		if content.Diff != nil {
			paths = append(paths, content.Diff.Path)
		}
	}
	return paths
}

// addPaths remembers what does not fit as the empty path, which --allow edit does not cover.
func (c *toolCall) addPaths(paths []string) {
	for _, path := range paths {
		if len(c.paths) >= maxCallPaths || len(path) > maxPathBytes {
			path = ""
		}
		if !slices.Contains(c.paths, path) {
			c.paths = append(c.paths, path)
		}
	}
}

func (c *toolCall) kindOrOther() sdk.ToolKind { return cmp.Or(c.kind, sdk.ToolKindOther) }

// subject is what the call acts on, as far as that is known.
func (c *toolCall) subject() string {
	if isBare(c.title) && c.path != "" && c.kind != sdk.ToolKindExecute {
		return c.path
	}
	return c.title
}

// isBare reports whether a title is only a tool's name, and says nothing of what it acts on.
func isBare(title string) bool { return !strings.ContainsAny(title, " /") }
