package cli

// What the fuzz test sees of a line. It is outside the package, so that it can use the real verbs.

func (l *Line) Verbs() []string           { return l.path.names()[1:] }
func (l *Line) Flags() []string           { return l.flags }
func (l *Line) Args() []string            { return l.args }
func (l *Line) Sorted() []string          { return l.sorted() }
func (l *Line) HasFlag(name string) bool  { return optionsOf(l.path.last()).Find(name) != nil }
func (p *Program) TakesTail(l *Line) bool { return p.verbs[l.path.last()].TakesTail }
