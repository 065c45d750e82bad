package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// withoutVanishing is the words that are left if every expansion that can be empty is.
func withoutVanishing(words []*syntax.Word) []*syntax.Word {
	return slices.DeleteFunc(slices.Clone(words), mayVanish)
}

// mayVanish reports whether a word can expand to no word at all.
func mayVanish(word *syntax.Word) bool {
	return !slices.ContainsFunc(word.Parts, alwaysMakesWord)
}

func alwaysMakesWord(part syntax.WordPart) bool {
	switch part := part.(type) {
	case *syntax.CmdSubst:
		return false
	case *syntax.ParamExp:
		return hasFallback(part)
	case *syntax.DblQuoted:
		return len(part.Parts) == 0 || slices.ContainsFunc(part.Parts, func(inner syntax.WordPart) bool { return !isList(inner) })
	}
	return true
}

// hasFallback reports whether an expansion is ${x:?}, or ${x:-word} or ${x:=word} with a word.
func hasFallback(param *syntax.ParamExp) bool {
	if param.Exp == nil {
		return false
	}
	switch param.Exp.Op {
	case syntax.ErrorUnsetOrNull:
		return true
	case syntax.DefaultUnsetOrNull, syntax.AssignUnsetOrNull:
		return param.Exp.Word != nil && !mayVanish(param.Exp.Word)
	default:
		return false
	}
}

// isList reports whether a part is $@ or ${a[@]}, which give a word for each element even in quotes.
func isList(part syntax.WordPart) bool {
	param, ok := part.(*syntax.ParamExp)
	if !ok || param.Param == nil {
		return false
	}
	subscript, _ := param.Index.(*syntax.Word) // nil if there is none
	return param.Param.Value == "@" || subscript != nil && subscript.Lit() == "@"
}
