package proc

// Traits is empty: with no ProgramID, no process here takes on another's task by them.
func Traits() string { return "" }
