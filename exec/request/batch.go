package request

import (
	"strconv"

	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

// Batch is the requests of a file, and what its author should be told. A request is large, so
// shell lines share one as their model, and each keeps only what is its own.
type Batch struct {
	Notes  []string
	lines  []batchLine
	shared *Request // the model of the shell lines
}

type batchLine struct {
	model   *Request
	number  int
	command []textutil.Bytes
	member  task.Member
}

// Len counts the requests.
func (b *Batch) Len() int { return len(b.lines) }

// At returns a copy of a request.
func (b *Batch) At(i int) Request {
	line := b.lines[i]
	r := *line.model
	r.Source = lineSource(line.number)
	r.Command = line.command
	r.Member = line.member
	return r
}

func lineSource(number int) string { return "line " + strconv.Itoa(number) }

// Prepare has p prepare each request. It returns the models, which have all their inputs.
func (b *Batch) Prepare(p *Preparer) (models []*Request, err error) {
	// Every shell line is prepared from the model as it was read, so that is replaced only at the end.
	var preparedShared Request
	var r Request // declared here, so that it is allocated once
	for i := range b.lines {
		line := &b.lines[i]
		r = b.At(i)
		if err := p.Prepare(&r); err != nil {
			return nil, r.Locate(err)
		}
		line.command = r.Command
		switch {
		case line.model != b.shared:
			*line.model = r
			models = append(models, line.model)
		case preparedShared.Command == nil: // the first shell line
			preparedShared = r
			models = append(models, b.shared)
		}
	}
	if b.shared != nil {
		*b.shared = preparedShared
	}
	return models, nil
}

func (b *Batch) add(number int, r *Request, isShellLine bool) {
	model := b.shared
	if model == nil || !isShellLine {
		model = new(*r)
	}
	if isShellLine {
		b.shared = model
	}
	b.lines = append(b.lines, batchLine{model, number, r.Command, r.Member})
}
