package proc

import (
	"fmt"
	"time"

	"golang.org/x/sys/unix"

	"tasks/taskfs/task"
)

// Now reads both clocks. The monotonic one is the machine's, whatever a time namespace has
// added to it, so that all processes agree on a deadline.
func Now() task.Moment {
	uptime := readClock(unix.CLOCK_MONOTONIC) - clockShift().monotonic
	return task.Moment{Time: time.Now().UTC().Truncate(time.Microsecond), Uptime: task.Uptime(uptime)}
}

// shift is what a time namespace adds to the clocks.
type shift struct{ monotonic, sinceBoot time.Duration }

func readClock(id int32) time.Duration {
	var reading unix.Timespec
	_ = unix.ClockGettime(id, &reading) // it fails only for a clock that does not exist
	return time.Duration(reading.Nano())
}

// BootName is at most 48 bytes that differ after every reboot. Where the kernel's boot id is
// hidden it has the date of the boot, and so also differs once the clock has been set.
func BootName() string {
	here := Here()
	if here.Boot != "" && !here.BootMasked {
		return here.Boot
	}
	booted := time.Now().Add(clockShift().sinceBoot - readClock(clockSinceBoot))
	return fmt.Sprintf("%.36s@%d", here.Boot, booted.Unix())
}
