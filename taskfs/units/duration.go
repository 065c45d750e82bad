package units

import (
	"math"
	"strings"
	"time"

	"tasks/taskfs/fault"
	"tasks/taskfs/textutil"
)

// Duration is a span of time that is stored as people write it.
type Duration time.Duration

const (
	day         = 24 * time.Hour
	maxDuration = 100 * 365 * day
)

// ParseDuration reads 90, 90s, 1.5h, 1h30m, 2d or 2w. A bare number is seconds.
func ParseDuration(text string) (Duration, error) {
	total, ok := nanoseconds(strings.ToLower(strings.TrimSpace(text)))
	switch {
	case !ok:
		return 0, fault.Invalidf("%s is not a duration", textutil.Quote(text)).Hintf("write 90, 90s, 1.5h, 1h30m or 2d")
	case total > float64(maxDuration):
		return 0, fault.Invalidf("%s is longer than 100 years", textutil.Quote(text))
	}
	return Duration(math.Round(total)), nil
}

// nanoseconds adds up numbers that each have a unit, or reads a bare one as seconds.
func nanoseconds(text string) (total float64, ok bool) {
	if seconds, rest, ok := cutNumber(text); rest == "" {
		return seconds * float64(time.Second), ok
	}
	for text != "" {
		number, afterNumber, ok := cutNumber(text)
		text = strings.TrimLeft(afterNumber, "wdhmsunµ")
		unit := durationUnit(strings.TrimSuffix(afterNumber, text))
		if !ok || unit == 0 {
			return 0, false
		}
		total += number * float64(unit)
	}
	return total, true
}

// durationUnit is 0 for a name that is no unit.
func durationUnit(name string) time.Duration {
	switch name {
	case "d":
		return day
	case "w":
		return 7 * day
	}
	unit, _ := time.ParseDuration("1" + name) // 0 after an error
	return unit
}

// String leaves out the zero units that time.Duration prints: 1h, not 1h0m0s.
func (d Duration) String() string {
	text := time.Duration(d).String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	if strings.HasSuffix(text, "h0m") {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}

// MarshalText implements encoding.TextMarshaler.
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) (err error) {
	*d, err = ParseDuration(string(text))
	return err
}
