package top

import (
	"slices"
	"time"

	"tasks/commands/render"
	"tasks/exec"
)

// listPane is the tasks, and the user's place among them.
type listPane struct {
	listing
	filter   string
	cursor   int
	first    int // the row at the top of the pane
	loaded   bool
	toSelect string // the id of a task to select in the next listing that has it
}

func (p *listPane) selected() *exec.Task {
	if len(p.tasks) == 0 {
		return nil
	}
	return p.tasks[p.cursor]
}

func (p *listPane) move(rows int) { p.cursor = max(min(p.cursor+rows, len(p.tasks)-1), 0) }

// take keeps the selection on its task, and reports whether any came, went or changed status.
func (p *listPane) take(next listing) (changed bool) {
	same := func(a, b *exec.Task) bool { return a.ID == b.ID && a.Status == b.Status }
	changed = !slices.EqualFunc(p.tasks, next.tasks, same)
	if t := p.selected(); t != nil {
		p.moveTo(next, t.ID)
	}
	if p.moveTo(next, p.toSelect) {
		p.toSelect = ""
	}
	p.listing = next
	p.loaded = true
	p.move(0) // the list may have shrunk
	return changed
}

// moveTo puts the cursor on a task, if the listing has it.
func (p *listPane) moveTo(in listing, id string) (found bool) {
	i := indexOf(in.tasks, id)
	if i >= 0 {
		p.cursor = i
	}
	return i >= 0
}

// lines is the titles, and the rows around the cursor.
func (p *listPane) lines(s render.Screen, rows int) []string {
	if len(p.tasks) == 0 || rows < 1 {
		return nil
	}
	p.first = min(p.first, p.cursor, len(p.tasks)-rows) // scroll up to the cursor, or to fill the pane
	p.first = max(p.first, p.cursor-rows+1, 0)          // or down to it
	shown := p.tasks[p.first:min(p.first+rows, len(p.tasks))]
	return render.Picker(s, shown, p.cursor-p.first, render.Layout{Loads: p.loads}, time.Now())
}
