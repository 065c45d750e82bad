package task

import "time"

// Boot says whether a run began in the boot from which it is seen.
type Boot int

// The answers to that.
const (
	BootUnknown Boot = iota
	SameBoot
	EarlierBoot
)

// clockSlack is how far the date and the monotonic clock may seem to part by not being read
// at one instant. A reboot parts them by the whole length of the boot that ended.
const clockSlack = time.Second

// BootOfRun compares the kernel's boot ids or, where one of them is hidden, the clocks.
func (r *Record) BootOfRun(here Space, now Moment) Boot {
	there := r.Run.Space
	elapsed := time.Duration(now.Uptime - r.Run.StartedUptime)
	switch {
	case here.OtherBoot(there):
		return EarlierBoot
	case here.knowsBoot() && there.knowsBoot():
		return SameBoot
	case r.Run.StartedUptime == 0 && there.Boot != "" && there.Boot == here.Boot:
		return SameBoot // an older build stored no more than the container's id
	case r.Run.StartedUptime == 0:
		return BootUnknown
	case elapsed < 0:
		return EarlierBoot
	case (now.Time.Sub(r.StartedAt) - elapsed).Abs() < clockSlack:
		return SameBoot
	}
	return BootUnknown // a reboot, or else the machine has slept or its date was set
}
