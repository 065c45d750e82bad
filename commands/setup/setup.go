package setup

import (
	"slices"
	"unicode/utf8"

	"tasks/commands/setup/settings"
	"tasks/taskfs/fault"
	"tasks/taskfs/textutil"
)

// Options says how the agent is to call tasks.
type Options struct {
	Binary     string // an absolute path, since the agents' shells reset PATH
	Dir, Owner string // empty to leave them to the agent's environment
}

// Report is the JSON of setup.
type Report struct {
	Agent string       `json:"agent"`
	Files []FileReport `json:"files"`
	Notes []string     `json:"notes"`
}

// FileReport is what one file needs, or what was done to it.
type FileReport struct {
	Path     string `json:"path"`
	Settings string `json:"settings,omitempty"` // in the file's own syntax
	Written  bool   `json:"written"`
	Backup   string `json:"backup,omitempty"`
}

// merged is an agent's files, with the settings added in memory. The two may be one.
type merged struct {
	server, hooks *settings.File
	installed     []installedHook
}

func (m merged) files() []*settings.File { return slices.Compact([]*settings.File{m.server, m.hooks}) }

// Describe reports what the agent's settings need, and reads none of them.
func (a *Agent) Describe(o Options) (*Report, error) {
	m, err := a.merge(o, func(path string, format settings.Format) (*settings.File, error) {
		empty, err := settings.Parse(format, "")
		return &settings.File{Path: path, Document: empty}, err
	})
	if err != nil {
		return nil, err
	}
	report := a.newReport()
	for _, file := range m.files() {
		report.Files = append(report.Files, FileReport{Path: file.Path, Settings: file.String()})
	}
	if a.trustsHooks {
		report.note(a.Name + " skips a hook in silence until it is trusted: use --write, or its /hooks.")
	}
	report.note("Nothing was changed: --write merges this into the settings.")
	return report, nil
}

// Write merges the settings into the agent's files. With an error, it reports those already written.
func (a *Agent) Write(o Options) (*Report, error) {
	m, err := a.merge(o, settings.Load)
	if err != nil {
		return nil, err
	}
	report := a.newReport()
	if a.trustsHooks {
		all, err := a.trustHooks(m.server, m.hooks, m.installed)
		switch {
		case err != nil:
			return report, a.errUnmergeable(m.server.Path, err)
		case all:
			report.note("The hooks that call tasks are marked as trusted, and no others. " + a.Name + " shows them in /hooks.")
		default:
			report.note("A hook that calls tasks has been edited: " + a.Name + " skips it in silence unless you trust it in /hooks.")
		}
	}
	for _, file := range m.files() {
		if err := file.CheckWritable(); err != nil {
			return report, a.errUnwritable(file.Path, err)
		}
	}
	for _, file := range m.files() {
		done := FileReport{Path: file.Path, Written: file.Changed()}
		if done.Written {
			done.Backup, err = file.Save()
			if err != nil {
				return report, a.errUnwritable(file.Path, err)
			}
		}
		report.Files = append(report.Files, done)
	}
	return report, nil
}

func (a *Agent) merge(o Options, load func(string, settings.Format) (*settings.File, error)) (m merged, err error) {
	for _, text := range []string{o.Binary, o.Dir} {
		if !utf8.ValidString(text) {
			return m, fault.Invalidf("the settings cannot hold %s: it is not UTF-8", textutil.Quote(text))
		}
	}
	serverPath, hooksPath, err := a.files()
	if err != nil {
		return m, err
	}
	m.server, err = load(serverPath, a.serverFormat)
	if err != nil {
		return m, a.errUnmergeable(serverPath, err)
	}
	scope, err := a.mergeServer(m.server.Document, o)
	if err != nil {
		return m, a.errUnmergeable(serverPath, err)
	}
	m.hooks = m.server
	if hooksPath != serverPath {
		m.hooks, err = load(hooksPath, settings.JSON{})
		if err != nil {
			return m, a.errUnmergeable(hooksPath, err)
		}
	}
	m.installed, err = a.mergeHooks(m.hooks.Document, append([]string{o.Binary}, scope...))
	if err != nil {
		return m, a.errUnmergeable(hooksPath, err)
	}
	return m, nil
}

func (a *Agent) newReport() *Report {
	warning := "task_run runs any command as you, outside the sandbox of " + a.Name + ". No sandbox or permission setting is changed."
	return &Report{Agent: a.Name, Files: []FileReport{}, Notes: append([]string{warning}, a.advice...)}
}

func (r *Report) note(text string) { r.Notes = append(r.Notes, text) }

func (a *Agent) errUnmergeable(path string, err error) error {
	return fault.Invalidf("cannot merge into %s: %w", path, fault.Reason(err)).
		Hintf("nothing was changed: mend that, or add by hand what tasks setup %s prints", a.Name)
}

func (a *Agent) errUnwritable(path string, err error) error {
	return fault.Errorf(fault.Storage, "cannot write %s: %w", path, fault.Reason(err)).
		Hintf("try again outside any sandbox, or add by hand what tasks setup %s prints", a.Name)
}
