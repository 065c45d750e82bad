package units

import (
	"slices"
	"strings"
	"time"

	"tasks/taskfs/fault"
	"tasks/taskfs/textutil"
)

// ParseTime reads an RFC 3339 time, or a local one: a day (a date, today or tomorrow), a time of
// day (18:30, 3am, noon), or both. A time of day alone means the next such time after now.
func ParseTime(text string, now time.Time) (time.Time, error) {
	clean := strings.ToUpper(strings.TrimSpace(text))
	t, ok := parseZoned(clean)
	if !ok {
		t, ok = parseLocal(clean, now)
		if ok && now.Location().String() == unknownZone {
			return time.Time{}, fault.Invalidf("%s is a local time, but TZ names no zone that this machine knows", textutil.Quote(text)).
				Hintf("correct TZ, install tzdata, or give the offset: 2030-01-31T18:30+09:00")
		}
	}
	if !ok || t.Sub(now) > maxDuration {
		return time.Time{}, fault.Invalidf("%s is not a time in the next 100 years", textutil.Quote(text)).
			Hintf("write 18:30, 3am, 'tomorrow 9:00', '2030-01-31 18:30' or 2030-01-31T18:30:00Z")
	}
	return t.UTC(), nil
}

func parseAny(text string, layouts ...string) (time.Time, bool) {
	for _, layout := range layouts {
		if t, err := time.Parse(layout, text); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}

func parseZoned(text string) (time.Time, bool) {
	return parseAny(strings.Replace(text, " ", "T", 1), time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04Z07:00")
}

// parseLocal works on wall times: what a clock shows, held as if it were UTC, where no hour is skipped.
func parseLocal(text string, now time.Time) (time.Time, bool) {
	if n := len(time.DateOnly); len(text) > n && text[4] == '-' && text[n] == 'T' {
		text = text[:n] + " " + text[n+1:]
	}
	today := wallTime(now).Truncate(day)
	words := slices.DeleteFunc(strings.Fields(text), func(word string) bool { return word == "AT" })
	for i, word := range words {
		date, isDay := parseDay(word, today)
		if !isDay {
			continue
		}
		if len(words) == 1 {
			return inZone(date, now.Location()), true
		}
		clock, ok := parseClock(slices.Delete(words, i, i+1))
		return inZone(date.Add(clock), now.Location()), ok
	}
	clock, ok := parseClock(words)
	t := inZone(today.Add(clock), now.Location())
	if t.Before(now) {
		t = inZone(today.Add(day+clock), now.Location())
	}
	return t, ok
}

func parseDay(word string, today time.Time) (time.Time, bool) {
	switch word {
	case "TODAY":
		return today, true
	case "TOMORROW":
		return today.Add(day), true
	}
	return parseAny(word, time.DateOnly)
}

// parseClock returns the time since midnight.
func parseClock(words []string) (time.Duration, bool) {
	text := strings.Join(words, " ")
	switch text {
	case "MIDNIGHT":
		return 0, true
	case "NOON":
		return 12 * time.Hour, true
	}
	text = strings.NewReplacer(" AM", "AM", " PM", "PM").Replace(text)
	t, ok := parseAny(text, time.TimeOnly, "15:04", "3PM", "3:04PM", "3:04:05PM")
	return t.Sub(t.Truncate(day)), ok
}

func wallTime(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

// inZone is when a zone's clocks show a wall time. For one that they skip, time.Date may answer
// with an earlier one, which is moved to the far side of the gap.
func inZone(wall time.Time, zone *time.Location) time.Time {
	t := time.Date(wall.Year(), wall.Month(), wall.Day(), wall.Hour(), wall.Minute(), wall.Second(), wall.Nanosecond(), zone)
	return t.Add(max(wall.Sub(wallTime(t)), 0))
}
