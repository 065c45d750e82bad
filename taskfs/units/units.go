// Package units reads durations, sizes, numbers and times as people type them.
package units

import (
	"math"
	"strconv"
	"strings"

	"tasks/taskfs/fault"
	"tasks/taskfs/textutil"
)

// Unset marks a Duration or Size that the root's configuration decides.
const Unset = -1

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
