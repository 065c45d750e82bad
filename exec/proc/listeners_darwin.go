package proc

import "tasks/taskfs/task"

// Listeners is empty: macOS has no stable interface that lists sockets.
func Listeners() []Listener { return nil }

// Holder finds nothing, as no Listener is ever known.
func (Listener) Holder() (pid int, name string) { return 0, "" }

// Ports finds none either.
func Ports(runs []*task.Run) [][]int { return make([][]int, len(runs)) }
