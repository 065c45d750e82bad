package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// In arithmetic, bash reads a variable's value as an expression, and runs any $(…) in a subscript
// there. It does the same with a value that it takes for the name of another variable.

func comparesNumbers(test *syntax.BinaryTest) bool {
	numeric := []syntax.BinTestOperator{syntax.TsEql, syntax.TsNeq, syntax.TsLeq, syntax.TsGeq, syntax.TsLss, syntax.TsGtr}
	return slices.Contains(numeric, test.Op)
}

// computesWith reports whether a line uses a variable in one of those ways.
func computesWith(line *syntax.File, name string) bool {
	for node := range syntax.Preorder(line) {
		for _, expression := range expressionsOf(node) {
			if expression != nil && mentions(expression, name) {
				return true
			}
		}
	}
	return false
}

// expressionsOf lists the parts of a node that are so evaluated. One that is absent is nil.
func expressionsOf(node syntax.Node) []syntax.Node {
	switch node := node.(type) {
	case *syntax.ArithmExp, *syntax.ArithmCmd, *syntax.LetClause, *syntax.CStyleLoop:
		return []syntax.Node{node}
	case *syntax.BinaryTest:
		if comparesNumbers(node) {
			return []syntax.Node{node}
		}
	case *syntax.Assign:
		return []syntax.Node{node.Index}
	case *syntax.ArrayElem:
		return []syntax.Node{node.Index}
	case *syntax.ParamExp:
		parts := []syntax.Node{node.Index}
		if node.Slice != nil {
			parts = append(parts, node.Slice.Offset, node.Slice.Length)
		}
		if node.Excl && node.Index == nil && node.Param != nil { // with a subscript it lists keys
			parts = append(parts, node.Param)
		}
		return parts
	}
	return nil
}

// mentions passes over a length and a command's output, which are not the value.
func mentions(expression syntax.Node, name string) (found bool) {
	endsName := func(r rune) bool { return !strings.ContainsRune(nameBytes, r) }
	syntax.Walk(expression, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CmdSubst:
			return false
		case *syntax.ParamExp:
			return !node.Length
		case *syntax.Lit:
			found = found || slices.Contains(strings.FieldsFunc(node.Value, endsName), name)
		}
		return true
	})
	return found
}
