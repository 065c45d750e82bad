package acp

import (
	"sync"

	"tasks/taskfs/task"
)

// withdrawn stands in for the answer to a request that the agent gave up, or that a cancel overtook.
const withdrawn task.Answer = "withdrawn"

// approvals is the requests that wait for a caller's answer.
type approvals struct {
	mu      sync.Mutex
	waiting map[string]chan task.Answer // by id; each has room for its one answer
	serving sync.WaitGroup              // those whose answers have yet to be stored
}

func (a *approvals) add(id string) <-chan task.Answer {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.waiting[id] = make(chan task.Answer, 1)
	return a.waiting[id]
}

// answer does nothing to a request that has been answered.
func (a *approvals) answer(id string, answer task.Answer) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if waiter, ok := a.waiting[id]; ok {
		waiter <- answer
		delete(a.waiting, id)
	}
}

func (a *approvals) withdrawAll() {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, waiter := range a.waiting {
		waiter <- withdrawn
	}
	clear(a.waiting)
}
