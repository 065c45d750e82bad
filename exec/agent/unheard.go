package agent

import (
	"slices"
	"strings"
	"sync"

	"tasks/taskfs/task"
)

// unheard is the messages that were sent during a turn, and that the agent has not echoed yet.
// One that is left when the turn ends will start another. It is safe for concurrent use.
type unheard struct {
	mu     sync.Mutex
	starts []string // of each message
	echoes bool     // the agent has shown that it does
	idle   bool     // no turn is under way, so a message starts one
}

// startLength is how many bytes tell a message in an echo.
const startLength = 64

func (u *unheard) add(text string) {
	u.mu.Lock()
	defer u.mu.Unlock()
	text = strings.TrimSpace(text)
	// What is not UTF-8, or was cut in two, will not come back as it went.
	start, _, _ := strings.Cut(strings.ToValidUTF8(text[:min(len(text), startLength)], "\x00"), "\x00")
	if !u.idle && start != "" && len(u.starts) < task.MaxEventItems {
		u.starts = append(u.starts, strings.Clone(start))
	}
	u.idle = false
}

// echoed takes an echo, which may hold several messages.
func (u *unheard) echoed(text string) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.echoes = true
	u.starts = slices.DeleteFunc(u.starts, func(start string) bool { return strings.Contains(text, start) })
}

// endTurn reports whether another turn follows. It forgets the messages, because some, such as
// claude's slash commands, get a turn and no echo.
func (u *unheard) endTurn() (more bool) {
	u.mu.Lock()
	defer u.mu.Unlock()
	more = u.echoes && len(u.starts) > 0
	u.starts = nil
	u.idle = !more
	return more
}
