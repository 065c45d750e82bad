package vm

import (
	"fmt"
	"testing"
)

// TestCleanReboot reboots with a queue behind each kind of running command. A second session has
// tasks in those queues too, and systemd ends the two sessions one after the other.
func TestCleanReboot(t *testing.T) {
	tr := newTrial(t)
	first := tr.login()
	second := tr.login()
	var queued []string
	for i, occupant := range occupants {
		// The running tasks alternate between the sessions, since either may be ended first.
		first, second = second, first
		queue := fmt.Sprint("queue", i)
		foreign, own := occupant.name+"-foreign", occupant.name+"-own"
		first.occupy(queue, occupant.name, occupant.line)
		second.run("submit " + foreign + " --queue " + queue)
		first.run("submit " + own + " --queue " + queue)
		queued = append(queued, foreign, own)
	}

	if err := guest.shutDown(); err != nil {
		t.Fatal(err)
	}
	powerOn(t)
	tr.expectQueued(queued...)

	s := tr.login()
	s.expectDrained(queued...)
	tasks := s.tasks()
	for _, occupant := range occupants {
		tr.expectEnding(tasks, occupant.name, terminated)
	}
}
