package task

// FailFast ties together the tasks of one run of many, of which none is to start once another has
// failed. The run's caller stops them all, but only when it hears of the failure, and by then the
// freed slot would have gone to the next. A build that ignores this leaves it all to that caller.
// The zero value ties nothing.
type FailFast struct {
	Token string    `json:"token"`
	By    Requester `json:"requested_by"` // of the stops
}

// FailsItsRun reports whether a task is a reason for the others of its FailFast not to start.
func (r *Record) FailsItsRun() bool {
	if r.FailFast.Token == "" || r.Status.Active() || r.Status == Completed {
		return false
	}
	return !r.StoppedByFailFast() && r.RestartedAs == ""
}

// StoppedByFailFast reports whether a task was told to stop because another had not completed.
func (r *Record) StoppedByFailFast() bool { return r.Stop != nil && r.Stop.Spares }
