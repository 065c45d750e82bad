package top

import (
	"math"
	"slices"

	tea "charm.land/bubbletea/v2"

	"tasks/commands/render"
	"tasks/exec"
	"tasks/exec/proc"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
)

// binding is what some keys do. One with no label is explained by the one before.
type binding struct {
	keys        []string
	label, help string
	run         func(*model) tea.Cmd
}

// far is more rows than there can be.
const far = math.MaxInt32

func bindings() []binding {
	return []binding{
		{[]string{"up", "k"}, "↑ ↓ k j", "select a task; in full output, scroll", moveBy(-1)},
		{[]string{"down", "j"}, "", "", moveBy(1)},
		{[]string{"home", "g"}, "g G", "go to the first, or the last", moveBy(-far)},
		{[]string{"end", "G"}, "", "", moveBy(far)},
		{[]string{"pgup", "b", "ctrl+b"}, "PgUp PgDn", "scroll the output (also b and Space)", scrollPages(1)},
		{[]string{"pgdown", "space", "ctrl+f"}, "", "", scrollPages(-1)},
		{[]string{"enter"}, "Enter", "give the output the full screen", onTask(toggleZoom)},
		{[]string{"f"}, "f", "filter by name, command, label or status", promptForFilter},
		{[]string{"/"}, "/", "search the log with a regular expression", onTask(promptForSearch)},
		{[]string{"esc"}, "Esc", "end scrolling, search, full output or filter", goBack},
		{[]string{"a"}, "a", `attach; Ctrl-\ comes back`, onTask(attach)},
		{[]string{"c"}, "c", "cancel, after asking", onTask(askToCancel)},
		{[]string{"r"}, "r", "restart, after asking", onTask(askToRestart)},
		{[]string{"+", "="}, "+ -", "raise or lower a queued task's priority", reprioritiseBy(1)},
		{[]string{"-"}, "", "", reprioritiseBy(-1)},
		{[]string{"A"}, "A D", "approve or deny what an agent asks", askToAnswer("Approve", task.Approved)},
		{[]string{"D"}, "", "", askToAnswer("Deny", task.Denied)},
		{[]string{"?"}, "?", "list these keys", showHelp},
		{[]string{"q", "ctrl+c"}, "q", "quit; the tasks go on", func(*model) tea.Cmd { return tea.Quit }},
		{[]string{"ctrl+z"}, "", "", suspend},
		{[]string{"ctrl+l"}, "", "", func(*model) tea.Cmd { return tea.ClearScreen }},
	}
}

func (m *model) press(key tea.KeyPressMsg) tea.Cmd {
	m.footer.say("")
	switch {
	case m.footer.question != nil:
		return m.footer.answer(key)
	case m.footer.prompt != nil:
		return m.footer.edit(key)
	case m.helping:
		m.helping = false
		return nil
	}
	for _, b := range bindings() {
		if slices.Contains(b.keys, key.String()) {
			return b.run(m)
		}
	}
	return nil
}

// onTask makes a key do nothing while no task is selected.
func onTask(run func(*model, *exec.Task) tea.Cmd) func(*model) tea.Cmd {
	return func(m *model) tea.Cmd {
		if t := m.list.selected(); t != nil {
			return run(m, t)
		}
		return nil
	}
}

func moveBy(rows int) func(*model) tea.Cmd {
	return func(m *model) tea.Cmd {
		if m.zoomed {
			m.output.scroll(-rows, m.outputRows())
			return nil
		}
		m.list.move(rows)
		if m.list.more && m.list.cursor+m.listRows() >= len(m.list.tasks) {
			return m.readList()
		}
		return nil
	}
}

func scrollPages(up int) func(*model) tea.Cmd {
	return func(m *model) tea.Cmd {
		m.output.scroll(up*max(m.outputRows()-1, 1), m.outputRows())
		return nil
	}
}

func showHelp(m *model) tea.Cmd {
	m.helping = true
	return nil
}

func toggleZoom(m *model, _ *exec.Task) tea.Cmd {
	m.zoomed = !m.zoomed
	return nil
}

func (m *model) setFilter(text string) tea.Cmd {
	m.list.filter = text
	return m.readList()
}

func (m *model) setSearch(text string) tea.Cmd {
	if err := m.output.setSearch(text); err != nil {
		m.footer.fail(err)
	}
	return nil
}

func promptForFilter(m *model) tea.Cmd {
	m.zoomed = false
	m.footer.prompt = &prompt{label: "filter: ", text: m.list.filter, changed: m.setFilter}
	return nil
}

func promptForSearch(m *model, _ *exec.Task) tea.Cmd {
	m.footer.prompt = &prompt{label: "search: ", entered: m.setSearch}
	return nil
}

func goBack(m *model) tea.Cmd {
	switch {
	case m.output.scrolled > 0:
		m.output.scrolled = 0
	case m.output.search != nil:
		return m.setSearch("")
	case m.zoomed:
		m.zoomed = false
	default:
		return m.setFilter("")
	}
	return nil
}

// suspend quits the toolkit. Its own suspension signals the whole process group, and after its
// Exec the old renderer can stop the new one's ticker, which freezes the screen.
func suspend(m *model) tea.Cmd {
	if !proc.CanSuspend() {
		return nil
	}
	m.suspending = true
	return tea.Quit
}

// attach does as the verb does: it follows a task that has no terminal, and sends it lines.
func attach(m *model, t *exec.Task) tea.Cmd {
	if t.Status == task.Running && t.HasTerminal() {
		m.attachTo = t
		return tea.Quit
	}
	m.zoomed = true
	m.output.scrolled = 0
	if t.Status == task.Running && t.IsInteractive() {
		send := func(line string) tea.Cmd { return m.actor.send(t, line) }
		m.footer.prompt = &prompt{label: "to " + render.Called(t) + " (Esc ends): ", entered: send, repeats: true}
	}
	return nil
}

func askToCancel(m *model, t *exec.Task) tea.Cmd {
	if !t.Status.Active() {
		m.footer.fail(fault.Refusedf("%s has finished", render.Called(t)))
		return nil
	}
	m.footer.question = &question{text: "Cancel " + describe(t), yes: func() tea.Cmd { return m.actor.cancel(t) }}
	return nil
}

func askToRestart(m *model, t *exec.Task) tea.Cmd {
	verb := "Restart "
	if t.Status == task.Running {
		verb = "Stop and restart "
	}
	m.footer.question = &question{text: verb + describe(t), yes: func() tea.Cmd { return m.actor.restart(t) }}
	return nil
}

func describe(t *exec.Task) string { return render.Called(t) + " (" + t.Title() + ")" }

func reprioritiseBy(by int) func(*model) tea.Cmd {
	return onTask(func(m *model, t *exec.Task) tea.Cmd { return m.actor.reprioritise(t, by) })
}

func askToAnswer(verb string, answer task.Answer) func(*model) tea.Cmd {
	return onTask(func(m *model, t *exec.Task) tea.Cmd {
		if t.Approval == nil {
			m.footer.fail(fault.Refusedf("%s asks for no approval", render.Called(t)))
			return nil
		}
		m.footer.question = &question{
			text:    verb + " this for " + render.Called(t),
			subject: t.Approval.Subject(),
			yes:     func() tea.Cmd { return m.actor.answer(t, answer) },
		}
		return nil
	})
}
