package units

import (
	"encoding/binary"
	"os"
	"slices"
	"strings"
	"time"
)

// unknownZone names the UTC that stands in for a TZ which cannot be read.
const unknownZone = "unknown"

// LocalZone is the zone that TZ asks for. The time package knows only the names of zone files,
// and silently takes anything else for UTC, POSIX's own form (JST-9) included.
func LocalZone() *time.Location {
	tz := strings.TrimPrefix(os.Getenv("TZ"), ":")
	meansUTC := slices.Contains([]string{"UTC", "GMT", "ETC/UTC", "ETC/GMT"}, strings.ToUpper(tz))
	if tz == "" || meansUTC || time.Local.String() != "UTC" {
		return time.Local
	}
	return posixZone(tz)
}

// posixZone has the time package read the rule, as the footer of a zone file (RFC 8536) that
// has no transitions. If it cannot, the file's one placeholder type applies.
func posixZone(rule string) *time.Location {
	const placeholder = "?"
	block := append([]byte("TZif2"), make([]byte, 15)...)
	for _, count := range []uint32{0, 0, 0, 0, 1, uint32(len(placeholder)) + 1} { // the last two: types, and bytes of their names
		block = binary.BigEndian.AppendUint32(block, count)
	}
	block = append(block, make([]byte, 6)...) // the type: no offset, no summer time, the first name
	block = append(block, placeholder+"\x00"...)
	zone, err := time.LoadLocationFromTZData(rule, slices.Concat(block, block, []byte("\n"+rule+"\n")))
	if err == nil {
		if name, _ := time.Now().In(zone).Zone(); name != placeholder {
			return zone
		}
	}
	return time.FixedZone(unknownZone, 0)
}
