// Package units reads durations, sizes, numbers and times as people type them.
package units

import (
	"math"
	"strconv"
	"strings"
	"time"

	"tasks/taskfs/fault"
	"tasks/taskfs/textutil"
)

// Duration is a span of time that is stored as people write it.
type Duration time.Duration

// Size is a number of bytes.
type Size int64

// Unset marks a Duration or Size that the root's configuration decides.
const Unset = -1

const (
	day         = 24 * time.Hour
	maxDuration = 100 * 365 * day
	maxSize     = 1 << 60
)

// ParseDuration reads 90, 90s, 1.5h, 1h30m, 2d or 2w. A bare number is seconds.
func ParseDuration(text string) (Duration, error) {
	bad := func() error {
		return fault.Invalidf("%s is not a duration", textutil.Quote(text)).Hintf("write 90, 90s, 1.5h, 1h30m or 2d")
	}
	rest := strings.ToLower(strings.TrimSpace(text))
	if _, after, ok := cutNumber(rest); ok && after == "" {
		rest += "s"
	}
	var total float64
	for first := true; first || rest != ""; first = false {
		number, after, ok := cutNumber(rest)
		rest = strings.TrimLeft(after, "wdhmsunµ")
		unit := durationUnit(after[:len(after)-len(rest)])
		if !ok || unit == 0 {
			return 0, bad()
		}
		total += number * float64(unit)
	}
	if total > float64(maxDuration) {
		return 0, fault.Invalidf("%s is longer than 100 years", textutil.Quote(text))
	}
	return Duration(math.Round(total)), nil
}

func durationUnit(name string) time.Duration {
	switch name {
	case "d":
		return day
	case "w":
		return 7 * day
	}
	unit, _ := time.ParseDuration("1" + name)
	return unit
}

// ParseSize reads 4096, 64k, 10MB or 1GiB. Every unit is a power of 1024.
func ParseSize(text string) (Size, error) {
	number, unit, ok := cutNumber(strings.ToLower(strings.TrimSpace(text)))
	unit = strings.TrimSpace(unit)
	switch {
	case ok && (unit == "" || unit == "b") && number == math.Trunc(number):
	case ok && unit != "" && strings.ContainsAny(unit[:1], "kmgt") && (unit[1:] == "" || unit[1:] == "b" || unit[1:] == "ib"):
		number *= math.Pow(1024, float64(strings.Index("kmgt", unit[:1])+1))
	default:
		return 0, fault.Invalidf("%s is not a size", textutil.Quote(text)).Hintf("write 4096, 64k, 10MB or 1GiB")
	}
	if number > maxSize {
		return 0, fault.Invalidf("%s is too large a size", textutil.Quote(text))
	}
	return Size(math.Ceil(number)), nil
}

// cutNumber splits a leading unsigned decimal number from text.
func cutNumber(text string) (number float64, rest string, ok bool) {
	rest = strings.TrimLeft(text, "0123456789.")
	number, err := strconv.ParseFloat(text[:len(text)-len(rest)], 64)
	return number, rest, err == nil
}

// ParseInt reads a decimal whole number from least to most.
func ParseInt(text string, least, most int) (int, error) {
	n, err := strconv.Atoi(strings.TrimSpace(text))
	switch {
	case err == nil && n >= least && n <= most:
		return n, nil
	case most == math.MaxInt:
		return 0, fault.Invalidf("%s is not a whole number of %d or more", textutil.Quote(text), least)
	default:
		return 0, fault.Invalidf("%s is not a whole number from %d to %d", textutil.Quote(text), least, most)
	}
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

// String rounds to one decimal of the largest unit that fits.
func (s Size) String() string {
	value, names := float64(s), []string{"B", "KiB", "MiB", "GiB", "TiB"}
	for value >= 1024 && len(names) > 1 {
		value, names = value/1024, names[1:]
	}
	return strings.TrimSuffix(strconv.FormatFloat(value, 'f', 1, 64), ".0") + " " + names[0]
}

// ParseBool reads the value of a switch.
func ParseBool(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0":
		return false, nil
	}
	return false, fault.Invalidf("%s is neither true nor false", textutil.Quote(text))
}
