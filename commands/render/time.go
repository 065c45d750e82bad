package render

import (
	"fmt"
	"strings"
	"time"

	"tasks/exec"
)

// span is a length of time in its two largest units.
func span(d time.Duration) string {
	d = max(d, 0)
	switch {
	case d < 10*time.Second:
		return fmt.Sprintf("%.1fs", d.Seconds())
	case d < time.Minute:
		return fmt.Sprintf("%ds", d/time.Second)
	case d < time.Hour:
		return fmt.Sprintf("%dm%02ds", d/time.Minute, d%time.Minute/time.Second)
	case d < 24*time.Hour:
		return fmt.Sprintf("%dh%02dm", d/time.Hour, d%time.Hour/time.Minute)
	}
	return fmt.Sprintf("%dd%02dh", d/(24*time.Hour), d%(24*time.Hour)/time.Hour)
}

// relative is how far t is from now, in its largest unit.
func relative(t, now time.Time) string {
	d := now.Sub(t).Abs()
	text := fmt.Sprintf("%ds", d/time.Second)
	if d >= time.Minute {
		text = span(d)
		text = text[:strings.IndexAny(text, "dhm")+1]
	}
	if t.Sub(now) > time.Second {
		return "in " + text
	}
	return text + " ago"
}

// localTimes rewrites the RFC 3339 times in a phrase of the JSON for the reader's clock.
func localTimes(phrase string) string {
	words := strings.Split(phrase, " ")
	for i, word := range words {
		words[i] = localTime(word)
	}
	return strings.Join(words, " ")
}

// localTime leaves text that is not a time as it is.
func localTime(text string) string {
	t, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return text
	}
	return t.Local().Format(time.DateTime)
}

// ran is how long a task has run, or empty if it never started.
func ran(t *exec.Task, now time.Time) string {
	if t.StartedAt.IsZero() {
		return ""
	}
	if t.Result != nil {
		return span(t.FinishedAt.Sub(t.StartedAt))
	}
	return span(now.Sub(t.StartedAt))
}

func relativeOr(t, now time.Time, never string) string {
	if t.IsZero() {
		return never
	}
	return relative(t, now)
}

// clockTime leaves out the date of a time within the next day.
func clockTime(t, now time.Time) string {
	if t.Sub(now) < 24*time.Hour {
		return t.In(now.Location()).Format("at 15:04")
	}
	return t.In(now.Location()).Format("2006-01-02 15:04")
}
