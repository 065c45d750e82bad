package main

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// measureGroup prints the rows of a group. It cleans up however the group ends.
func measureGroup(r *runner, prepare group, bin, earlierBin string) {
	defer r.tidy()
	rows := prepare(r, bin)
	var earlierRows []row
	if earlierBin != "" {
		earlierRows = prepare(r, earlierBin)
	}
	r.flush()
	for i, current := range rows {
		var earlier func() figure
		if i < len(earlierRows) && !current.repeat {
			earlier = earlierRows[i].measure
		}
		printRow(r, current, earlier)
	}
}

// medians takes turns, so that a change in the machine's load falls on all. Every other round
// goes backward, so that none always follows the same one. A run that is stopped has no medians.
func medians(r *runner, runs int, measures []func() figure) []figure {
	samples := make([][]figure, len(measures))
	for round := range runs {
		turns := slices.All(measures)
		if round%2 == 1 {
			turns = slices.Backward(measures)
		}
		for i, measure := range turns {
			time.Sleep(rest)
			samples[i] = append(samples[i], measure())
			if r.stopped() {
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

// printRow measures a row and prints it. Earlier measures it for the earlier commit, or is nil.
func printRow(r *runner, current row, earlier func() figure) {
	if r.stopped() {
		return
	}
	measures := []func() figure{current.measure}
	var beside []string
	if earlier != nil {
		measures = append(measures, earlier)
		beside = append(beside, *against)
	}
	for _, rival := range current.rivals {
		measures = append(measures, rival.trial.measure)
		beside = append(beside, rival.name)
	}
	figures := medians(r, current.runs, measures)
	if figures == nil {
		return
	}
	ours := figures[0]
	if len(beside) == 0 {
		fmt.Printf("| %s | %s | | | |\n", current.work, ours.text)
	}
	for i, theirs := range figures[1:] {
		fmt.Printf("| %s | %s | %s | %s | %s |\n", current.work, ours.text, beside[i], theirs.text, ratio(ours, theirs))
	}
}

func ratio(ours, theirs figure) string {
	if theirs.value == 0 {
		return ""
	}
	return fmt.Sprintf("%.3g", ours.value/theirs.value)
}
