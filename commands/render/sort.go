package render

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// Order returns the rows' indices, sorted by each path in turn, and stable.
func (f Fields) Order(descending []bool) []int {
	keys := make([][]sortKey, len(f.rows))
	order := make([]int, len(f.rows))
	for i, values := range f.rows {
		order[i] = i
		for _, value := range values {
			keys[i] = append(keys[i], sortKeyOf(fieldText(value)))
		}
	}
	slices.SortStableFunc(order, func(a, b int) int {
		for i := range f.paths {
			if c := keys[a][i].compare(keys[b][i], descending[i]); c != 0 {
				return c
			}
		}
		return 0
	})
	return order
}

// valueClass keeps values that cannot be compared apart. The classes keep their order in both
// directions, so a run with no loss, or "NaN", is never the best.
type valueClass int

const (
	classNumber valueClass = iota
	classTime
	classText
	classAbsent
)

type sortKey struct {
	class  valueClass
	number float64
	time   time.Time
	text   string
}

// sortKeyOf goes by the text, because a label holds a number as a string.
func sortKeyOf(text string) sortKey {
	if text == "" {
		return sortKey{class: classAbsent}
	}
	if number, ok := decimal(text); ok {
		return sortKey{class: classNumber, number: number}
	}
	if t, err := time.Parse(time.RFC3339, text); err == nil {
		return sortKey{class: classTime, time: t}
	}
	return sortKey{class: classText, text: text}
}

func (k sortKey) compare(other sortKey, descending bool) int {
	if k.class != other.class {
		return cmp.Compare(k.class, other.class)
	}
	c := cmp.Or(cmp.Compare(k.number, other.number), k.time.Compare(other.time), strings.Compare(k.text, other.text))
	if descending {
		return -c
	}
	return c
}
