package task

import (
	"strings"

	"tasks/taskfs/fault"
	"tasks/taskfs/textutil"
)

// DefaultQueue is the queue of a task that names none.
const DefaultQueue = "default"

const defaultQueueSlots = 64

// Queue is the settings of one queue.
type Queue struct {
	Slots     int       `json:"slots"`
	Paused    bool      `json:"paused,omitempty"`
	SlotEnv   []SlotEnv `json:"slot_env,omitempty"`
	Transient bool      `json:"transient,omitempty"` // it goes when it has no active task
	Placement
	Requires Features `json:"requires,omitempty"`
}

// SlotEnv is a variable that has a value for each slot.
type SlotEnv struct {
	Name   string   `json:"name"`
	Values []string `json:"values"`
}

// Queues is every queue that has been named, by name.
type Queues map[string]Queue

// Get returns a queue's settings, or those that it would start with.
func (qs Queues) Get(name string) Queue {
	if queue, ok := qs[name]; ok {
		return queue
	}
	if name == DefaultQueue {
		return Queue{Slots: defaultQueueSlots}
	}
	return Queue{Slots: 1}
}

// ParseSlotEnv reads VAR=a,b.
func ParseSlotEnv(text string) (SlotEnv, error) {
	name, list, _ := strings.Cut(text, "=")
	values := strings.Split(list, ",")
	for i, value := range values {
		values[i] = strings.TrimSpace(value)
		if values[i] == "" || CheckName("variable", name) != nil || len(text) > MaxConfigBytes {
			return SlotEnv{}, fault.Invalidf("a slot variable must be written VAR=a,b with a value for each slot")
		}
	}
	return SlotEnv{name, values}, nil
}

// Check refuses settings that would leave a slot without a value.
func (q Queue) Check() error {
	for _, env := range q.SlotEnv {
		if len(env.Values) < q.Slots {
			return fault.Invalidf("%s has %d values for %d slots", env.Name, len(env.Values), q.Slots).
				Hintf("give --slot-env a value for each slot")
		}
	}
	return nil
}

// CheckWeight refuses a task that could never fit in the queue.
func (q Queue) CheckWeight(name string, weight int) error {
	switch {
	case weight <= q.Slots:
		return nil
	case q.Transient:
		return fault.Refusedf("a weight of %d can never fit the %d slots of -j", weight, q.Slots).Hintf("run its group with -j %d", weight)
	}
	return fault.Refusedf("a weight of %d can never fit the %d slots of queue %s", weight, q.Slots, name).
		Hintf("try: tasks queue set %s --slots %d", textutil.ShellLine([]string{name}), weight)
}

// variables gives each slot variable the values of the given slots.
func (q Queue) variables(slots []int) []string {
	var settings []string
	for _, env := range q.SlotEnv {
		values := make([]string, len(slots))
		for i, slot := range slots {
			values[i] = env.Values[slot]
		}
		settings = append(settings, env.Name+"="+strings.Join(values, ","))
	}
	return settings
}

// Named finds the queue that has a FileName.
func (qs Queues) Named(fileName string) string {
	if _, plain := qs[fileName]; !plain {
		for name := range qs {
			if FileName(name) == fileName {
				return name
			}
		}
	}
	return fileName
}

// RequireFeatures reports whether any of the queues does.
func (qs Queues) RequireFeatures() bool {
	for _, queue := range qs {
		if len(queue.Requires) > 0 {
			return true
		}
	}
	return false
}
