package main

import (
	"cmp"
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

func (b *bench) timing(t tool, args ...string) trial {
	return func() time.Duration { return b.run(t, args...) }
}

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

func timed(work string, runs int, ours trial, rivals ...rival) row {
	rivals = slices.DeleteFunc(rivals, func(r rival) bool { return r.trial == nil })
	return row{work: work, runs: runs, measure: ours.measure, rivals: rivals}
}

// rest lets what a trial left in the background finish, so that the next is not charged for it.
const rest = 30 * time.Millisecond

// medians takes turns, so that a change in the machine's load falls on all. Every other round
// goes backward, so that none always follows the same one. A run that is stopped has no medians.
func (b *bench) medians(runs int, measures []func() figure) []figure {
	samples := make([][]figure, len(measures))
	for round := range runs {
		turns := slices.All(measures)
		if round%2 == 1 {
			turns = slices.Backward(measures)
		}
		for i, measure := range turns {
			time.Sleep(rest)
			samples[i] = append(samples[i], measure())
			if b.stopped() {
				return nil
			}
		}
	}
	medians := make([]figure, len(measures))
	for i := range samples {
		slices.SortFunc(samples[i], func(a, b figure) int { return cmp.Compare(a.value, b.value) })
		medians[i] = samples[i][runs/2]
	}
	return medians
}

// compare measures a row and prints it. Earlier is the same row for the earlier commit, or nil.
func (b *bench) compare(r row, earlier *row) {
	if b.stopped() {
		return
	}
	measures := []func() figure{r.measure}
	var beside []string
	if earlier != nil && !r.repeat {
		measures = append(measures, earlier.measure)
		beside = append(beside, b.against)
	}
	for _, rival := range r.rivals {
		measures = append(measures, rival.trial.measure)
		beside = append(beside, rival.name)
	}
	figures := b.medians(r.runs, measures)
	if figures == nil {
		return
	}
	ours := figures[0]
	if len(beside) == 0 {
		fmt.Printf("| %s | %s | | | |\n", r.work, ours.text)
	}
	for i, theirs := range figures[1:] {
		fmt.Printf("| %s | %s | %s | %s | %s |\n", r.work, ours.text, beside[i], theirs.text, ratio(ours, theirs))
	}
}

func ratio(ours, theirs figure) string {
	if theirs.value == 0 {
		return ""
	}
	return fmt.Sprintf("%.3g", ours.value/theirs.value)
}

// count writes a number below a million, with a comma after the thousands.
func count(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%d,%03d", n/1000, n%1000)
}
