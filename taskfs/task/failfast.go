package task

// FailFast ties together the tasks of one each or batch, so that storing the failure of one can stop
// the others. Their caller stops them too, but by the time that it hears, the freed slot would have
// gone to the next. A build that ignores this leaves it all to that caller. The zero value ties nothing.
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
