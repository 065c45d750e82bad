package journal

// Position is where the finished transactions end, for a caller who does not hold the lock. It
// moves once a transaction has shown all its changes. A journal that cannot be read has the zero Mark.
func Position(tree *Tree) (mark Mark) {
	peek(tree, func(f *file) bool {
		mark = Mark{f.generation, f.end}
		return true
	})
	return mark
}
