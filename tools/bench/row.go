package main

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"tasks/exec/engine"
)

// figure is one measurement, and how to print it.
type figure struct {
	value float64
	text  string
}

// trial times one thing once.
type trial func() time.Duration

// again times the second of two in a row.
func (t trial) again() trial {
	return func() time.Duration {
		t()
		return t()
	}
}

// afresh first waits until no supervisor can be standing by.
func (t trial) afresh() trial {
	return func() time.Duration {
		time.Sleep(engine.StandbyTime + rest)
		return t()
	}
}

func (t trial) measure() figure {
	d := t()
	if d >= 100*time.Millisecond {
		return figure{d.Seconds(), fmt.Sprintf("%.2f s", d.Seconds())}
	}
	return figure{d.Seconds(), fmt.Sprintf("%.2f ms", d.Seconds()*1000)}
}

// rival is something to compare with. One that is not installed has no trial.
type rival struct {
	name  string
	trial trial
}

// row is a piece of work, made ready for one binary.
type row struct {
	work    string
	runs    int
	measure func() figure
	rivals  []rival
	// repeat marks work that is here only for its rivals: another row measures it more often, or an
	// earlier commit cannot do it.
	repeat bool
}

// group makes some rows ready for a binary.
type group func(r *runner, bin string) []row

func timed(work string, runs int, ours trial, rivals ...rival) row {
	rivals = slices.DeleteFunc(rivals, func(r rival) bool { return r.trial == nil })
	return row{work: work, runs: runs, measure: ours.measure, rivals: rivals}
}

// rest lets what a trial left in the background finish, so that the next is not charged for it.
const rest = 30 * time.Millisecond

// count writes a number below a million, with a comma after the thousands.
func count(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%d,%03d", n/1000, n%1000)
}
