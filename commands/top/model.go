package top

import (
	"os"
	"time"

	tea "charm.land/bubbletea/v2"

	"tasks/commands/render"
	"tasks/exec"
)

// model is all that is on the screen. Only the toolkit's loop touches it.
type model struct {
	manager  *exec.Manager
	selector exec.Selector
	terminal *os.File
	warnings <-chan error
	cache    listCache
	meter    loadMeter
	actor    actor

	listPoller, outputPoller *poller

	screen          render.Screen
	list            listPane
	table           []string // the list as drawn, so that new output need not draw it again
	output          outputPane
	footer          footer
	zoomed, helping bool
	attachTo        *exec.Task // set on quitting, to lend the terminal
	suspending      bool       // set on quitting, to go on when the shell resumes the job
}

func newModel(manager *exec.Manager, options Options, warnings <-chan error) *model {
	return &model{
		manager: manager, selector: options.Selector, terminal: options.Terminal, warnings: warnings,
		actor: newActor(manager), screen: render.ScreenOf(options.Terminal),
	}
}

// Init is called again after each attach or suspension. The readings that were under way are lost by then.
func (m *model) Init() tea.Cmd {
	m.listPoller = &poller{shortest: 500 * time.Millisecond, longest: 3 * time.Second}
	m.outputPoller = &poller{shortest: 100 * time.Millisecond, longest: time.Second}
	return tea.Batch(m.readList(), m.readOutput())
}

// Update takes one key, or the result of some work.
func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case pollDue:
		return m, m.poll(msg)
	case reading:
		return m, m.takeReading(msg)
	}
	before := m.wantedOutput()
	cmd := m.handle(msg)
	m.table = m.list.lines(m.screen, m.listRows())
	after := m.wantedOutput()
	if after.key != before.key {
		m.output = outputPane{search: m.output.search, typed: m.output.typed}
	}
	if after != before {
		cmd = tea.Batch(cmd, m.readOutput())
	}
	return m, cmd
}

func (m *model) handle(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.screen = render.ScreenOf(m.terminal)
		m.output.fit(m.screen.Width)
		return m.readList()
	case tea.KeyPressMsg:
		return m.press(msg)
	case tea.PasteMsg:
		if p := m.footer.prompt; p != nil {
			return p.set(p.text + msg.Content)
		}
	case listing:
		return m.takeListing(msg)
	case outcome:
		m.footer.say(msg.words)
		if msg.err != nil {
			m.footer.fail(msg.err)
		}
		m.list.toSelect = msg.successor
		return tea.Batch(m.readList(), m.readOutput())
	}
	return nil
}

func (m *model) poll(d pollDue) tea.Cmd {
	switch {
	case d.serial != d.poller.serial:
		return nil
	case d.poller == m.outputPoller:
		return m.readOutput()
	case !render.ScreenOf(m.terminal).Terminal: // it has hung up, and no signal need say so
		return tea.Quit
	}
	return m.readList()
}

func (m *model) readList() tea.Cmd {
	limit := min(m.list.cursor+m.screen.Height, mostListed)
	query := listQuery{selector: m.selector, filter: m.list.filter, limit: limit, selected: m.list.selected()}
	return m.listPoller.start(func() tea.Msg { return query.read(m.manager, &m.cache, &m.meter) })
}

func (m *model) takeListing(next listing) tea.Cmd {
	select {
	case warning := <-m.warnings:
		m.footer.fail(warning)
	default:
	}
	if next.err != nil {
		m.footer.fail(next.err)
		return m.listPoller.finish(false)
	}
	changed := m.list.take(next)
	return m.listPoller.finish(changed)
}

// wantedOutput is zero if no task is selected.
func (m *model) wantedOutput() outputQuery {
	t := m.list.selected()
	if t == nil {
		return outputQuery{}
	}
	return m.output.queryFor(t)
}

func (m *model) readOutput() tea.Cmd {
	query := m.wantedOutput()
	if m.list.selected() == nil || m.output.settled(query) {
		return nil
	}
	last := m.output.reading
	return m.outputPoller.start(func() tea.Msg { return query.read(m.manager, last) })
}

func (m *model) takeReading(next reading) tea.Cmd {
	changed := next.query != m.output.query || next.text != m.output.text
	if next.query == m.wantedOutput() {
		m.output.reading = next
		if changed {
			m.output.fit(m.screen.Width)
			m.output.scroll(0, m.outputRows())
		}
	}
	// A search reads the whole log, so it keeps the slower pace.
	return m.outputPoller.finish(changed && next.query.search == "")
}
