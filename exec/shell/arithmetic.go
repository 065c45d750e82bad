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

// variableHolding names the variable that is set to the text at the end of a path, or is "". What a
// command prints when it is given that text is something else.
func variableHolding(path []syntax.Node) (name string) {
	for _, node := range path {
		switch node := node.(type) {
		case *syntax.Assign:
			if node.Name != nil {
				name = node.Name.Value
			}
		case *syntax.WordIter:
			name = node.Name.Value
		case *syntax.CmdSubst:
			name = ""
		}
	}
	return name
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
		if node.Excl && node.Param != nil && !isEveryIndex(node.Index) { // ${!a[@]} lists keys
			parts = append(parts, node.Param)
		}
		return parts
	}
	return nil
}

func isEveryIndex(index syntax.ArithmExpr) bool {
	word, ok := index.(*syntax.Word)
	return ok && (word.Lit() == "@" || word.Lit() == "*")
}

// mentions passes over a length and a command's output, which are not the value.
func mentions(expression syntax.Node, name string) (found bool) {
	syntax.Walk(expression, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CmdSubst:
			return false
		case *syntax.ParamExp:
			return !node.Length
		case *syntax.Lit:
			found = found || hasName(node.Value, name)
		case *syntax.SglQuoted:
			found = found || hasName(node.Value, name)
		}
		return true
	})
	return found
}

func hasName(text, name string) bool {
	endsName := func(r rune) bool { return !strings.ContainsRune(nameBytes, r) }
	return slices.Contains(strings.FieldsFunc(text, endsName), name)
}
