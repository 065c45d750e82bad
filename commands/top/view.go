package top

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"tasks/commands/render"
	"tasks/taskfs/task"
)

// The screen is, from the top: a summary, the list's titles and rows, a heading, the output, and
// the footer.
const (
	fixedLines = 4
	leastSplit = 8 // the height below which the list has the screen to itself
)

func (m *model) listRows() int {
	switch {
	case m.zoomed:
		return 0
	case m.screen.Height < leastSplit:
		return max(m.screen.Height-fixedLines+1, 1)
	}
	return min(len(m.list.tasks), (m.screen.Height-fixedLines)/2)
}

func (m *model) outputRows() int {
	if m.zoomed {
		return max(m.screen.Height-fixedLines+1, 0)
	}
	return max(m.screen.Height-fixedLines-m.listRows(), 0)
}

// View cuts every line, and their number, to the screen.
func (m *model) View() tea.View {
	lines := make([]string, max(m.screen.Height, 1))
	copy(lines, m.body())
	lines[len(lines)-1] = m.footer.line(m.screen, m.hints())
	for i, line := range lines {
		lines[i] = ansi.TruncateWc(line, m.screen.Width, "…")
	}
	view := tea.NewView(strings.Join(lines, "\n"))
	view.AltScreen = true
	return view
}

func (m *model) body() []string {
	summary := []string{m.summary()}
	t := m.list.selected()
	switch q := m.footer.question; {
	case m.helping:
		return keyList(m.screen)
	case q != nil && q.subject != "":
		return subjectLines(m.screen, q.subject)
	case !m.list.loaded:
		return nil
	case t == nil && (m.list.filter != "" || !m.selector.IsZero()):
		return append(summary, "", "  No task matches.")
	case t == nil:
		return append(summary, "", "  No tasks yet. Start one with: tasks run -- COMMAND")
	}
	heading := []string{render.Heading(m.screen, t, m.output.part())}
	return slices.Concat(summary, m.table, heading, m.output.lines(m.screen, m.outputRows()))
}

func (m *model) summary() string {
	s := m.screen
	words := []string{s.Bold("tasks"), fmt.Sprintf("%d active", m.list.active)}
	asking := 0
	for _, t := range m.list.tasks {
		if t.Approval != nil {
			asking++
		}
	}
	if asking > 0 {
		words = append(words, s.Notice(fmt.Sprintf("%d to approve", asking)))
	}
	if m.list.filter != "" {
		words = append(words, s.Notice("filter: "+render.Clean(m.list.filter)))
	}
	if len(m.list.tasks) > 0 {
		words = append(words, s.Dim(fmt.Sprintf("%d of %d", m.list.cursor+1, len(m.list.tasks))))
	}
	if m.list.more {
		words = append(words, s.Dim("(there are more)"))
	}
	return strings.Join(words, "  ")
}

// hints names the keys that suit the selected task, as many as fit.
func (m *model) hints() string {
	if m.helping {
		return m.screen.Dim("any key goes back")
	}
	var hints []string
	if m.zoomed || m.output.part() != "" || m.list.filter != "" {
		hints = append(hints, "Esc back")
	}
	switch t := m.list.selected(); {
	case t == nil:
	case t.Approval != nil:
		hints = append(hints, "A approve", "D deny", "c cancel")
	case t.Status == task.Running:
		hints = append(hints, "a attach", "c cancel", "r restart", "/ search")
	case t.Status == task.Queued:
		hints = append(hints, "+/- priority", "c cancel")
	default:
		hints = append(hints, "r restart", "/ search")
	}
	hints = append(hints, "f filter", "Enter output", "q quit")
	const last, gap = "? keys", "  "
	for len(hints) > 0 && len(strings.Join(hints, gap)+gap+last) > m.screen.Width {
		hints = hints[:len(hints)-1]
	}
	hints = append(hints, last)
	for i, hint := range hints {
		key, words, _ := strings.Cut(hint, " ")
		hints[i] = m.screen.Bold(key) + " " + m.screen.Dim(words)
	}
	return strings.Join(hints, gap)
}

func keyList(s render.Screen) (lines []string) {
	for _, b := range bindings() {
		if b.label != "" {
			lines = append(lines, s.Bold(fmt.Sprintf("  %-11s", b.label))+b.help)
		}
	}
	return lines
}

// subjectLines says so if some is left out: nobody should approve half a command unawares.
func subjectLines(s render.Screen, subject string) []string {
	lines := wrap(render.Clean(subject), s.Width)
	if room := max(s.Height-1, 1); len(lines) > room {
		return append(lines[:room-1], s.Alarm("… there is more: tasks status shows it all"))
	}
	return lines
}
