package units

import (
	"math"
	"strconv"
	"strings"

	"tasks/taskfs/fault"
	"tasks/taskfs/textutil"
)

// Size is a number of bytes.
type Size int64

const maxSize = 1 << 60

// ParseSize reads 4096, 64k, 10MB or 1GiB. Every unit is a power of 1024.
func ParseSize(text string) (Size, error) {
	number, name, ok := cutNumber(strings.ToLower(strings.TrimSpace(text)))
	unit := sizeUnit(strings.TrimSpace(name))
	splitsByte := unit == 1 && number != math.Trunc(number)
	if !ok || unit == 0 || splitsByte {
		return 0, fault.Invalidf("%s is not a size", textutil.Quote(text)).Hintf("write 4096, 64k, 10MB or 1GiB")
	}
	total := number * float64(unit)
	if total > maxSize {
		return 0, fault.Invalidf("%s is too large a size", textutil.Quote(text))
	}
	return Size(math.Ceil(total)), nil
}

// sizeUnit is 0 for a name that is no unit.
func sizeUnit(name string) Size {
	switch name {
	case "", "b":
		return 1
	case "k", "kb", "kib":
		return 1 << 10
	case "m", "mb", "mib":
		return 1 << 20
	case "g", "gb", "gib":
		return 1 << 30
	case "t", "tb", "tib":
		return 1 << 40
	}
	return 0
}

// String rounds to one decimal of the largest unit that fits.
func (s Size) String() string {
	value := float64(s)
	names := []string{"B", "KiB", "MiB", "GiB", "TiB"}
	for value >= 1024 && len(names) > 1 {
		value /= 1024
		names = names[1:]
	}
	return strings.TrimSuffix(strconv.FormatFloat(value, 'f', 1, 64), ".0") + " " + names[0]
}
