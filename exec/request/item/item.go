// Package item is the inputs of `tasks each`: where they come from, and the placeholders that
// stand for them. It knows nothing of tasks or of shells.
package item

import (
	"iter"
	"slices"
	"strings"

	"tasks/taskfs/fault"
	"tasks/taskfs/textutil"
)

// Item is one input: a value from each list.
type Item struct {
	Index  int // from 1
	Values []string
}

// Source is the items of one run.
type Source struct {
	Items iter.Seq2[Item, error] // it ends at the first error
	Width int                    // how many values each has
	Count int                    // how many there are, or 0 if that is not known in advance
}

// Separator opens a list of values on the command line.
const Separator = ":::"

// SplitLists separates a command from the lists that follow it.
func SplitLists(args []string) (command []string, lists [][]string, err error) {
	for _, arg := range args {
		switch {
		case arg == Separator:
			lists = append(lists, nil)
		case arg == ":::+" || arg == "::::" || arg == "::::+":
			return nil, nil, fault.Invalidf("%s is not supported", textutil.Quote(arg)).Hintf("give each list after %s, or the items with --from FILE", Separator)
		case len(lists) == 0:
			command = append(command, arg)
		default:
			lists[len(lists)-1] = append(lists[len(lists)-1], arg)
		}
	}
	return command, lists, nil
}

// maxCount keeps a product's size from overflowing.
const maxCount = 1 << 31

// Product has each combination of the lists' values, with the last list changing fastest.
func Product(lists [][]string) (Source, error) {
	count := 1
	for _, list := range lists {
		count *= len(list)
		if count > maxCount {
			return Source{}, fault.Invalidf("the lists make more than %d items", maxCount)
		}
	}
	items := func(yield func(Item, error) bool) {
		for n := range count {
			values, rest := make([]string, len(lists)), n
			for i, list := range slices.Backward(lists) {
				values[i] = list[rest%len(list)]
				rest /= len(list)
			}
			if !yield(Item{n + 1, values}, nil) {
				return
			}
		}
	}
	return Source{Items: items, Width: len(lists), Count: count}, nil
}

// String is the values with spaces between them.
func (it Item) String() string { return strings.Join(it.Values, " ") }
