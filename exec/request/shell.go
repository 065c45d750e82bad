package request

import (
	"cmp"
	"errors"
	"slices"

	"tasks/exec/shell"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// chooseShell gives a shell line its shell. One that was given another than the default keeps it
// when it is restarted. A hook's is chosen when it runs, but its notes are due now.
func (p *Preparer) chooseShell(r *Request) error {
	if line, ok := r.Line(); ok && r.Command[0] == task.DefaultShell {
		r.Command = task.ShellCommand(line) // a restart shares the array with its record
		r.Command[0] = textutil.Bytes(p.shellFor(r, cmp.Or(r.SampleLine, line)))
	}
	r.Ready.Shell = ""
	if r.Ready.Cmd != "" {
		r.Ready.Shell = p.shellFor(r, string(r.Ready.Cmd))
	}
	if r.OnFinish != "" {
		p.shellFor(r, string(r.OnFinish))
	}
	if r.SampleLine != "" {
		return shell.CheckQuoting(string(r.Command[0]), r.SampleLine)
	}
	return nil
}

func (p *Preparer) shellFor(r *Request, line string) string {
	env := p.env
	if len(r.Env) > 0 {
		env = slices.Concat(env, textutil.Strings[string](r.Env))
	}
	choice := p.shells.Choose(line, env)
	for _, text := range choice.Notes {
		p.note(r, text)
	}
	return choice.Program
}

// maxNotes keeps a long batch from burying its output.
const maxNotes = 5

// note keeps a text once, with the first request that it applies to.
func (p *Preparer) note(r *Request, text string) {
	if len(p.notes) < maxNotes && !p.noted[text] {
		p.noted[text] = true
		p.notes = append(p.notes, r.Locate(errors.New(text)))
	}
}

// Notes is what the caller should be told of the requests, none of which stops them.
func (p *Preparer) Notes() []error { return p.notes }
