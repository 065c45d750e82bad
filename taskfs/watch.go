package taskfs

import (
	"context"
	"path/filepath"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"

	"tasks/taskfs/ipc"
	"tasks/taskfs/task"
)

const (
	// backstop is how often to look for what raises no notification, such as a frozen supervisor.
	backstop = 2 * time.Second
	// pollInterval stands in for notification when the system has none to spare.
	pollInterval = 50 * time.Millisecond
	// settleDelay covers the instant in which a dying supervisor has closed its FIFO,
	// but not yet its lock.
	settleDelay = 10 * time.Millisecond
	// The pause after reporting a commit is the shortest at first, and grows while the root is busy.
	shortestCommitPause = 10 * time.Millisecond
	longestCommitPause  = 40 * time.Millisecond
	maxHangups          = 32
)

// Watcher tells a waiter when to look again. Look first, then watch, then call Next:
// a new watch counts as a change, so nothing slips through in between.
type Watcher struct {
	root     *Root
	notify   *fsnotify.Watcher // made on demand: a user has few, and they are slow to drop
	paths    map[string]bool
	interval time.Duration
	swept    time.Time
	sweeping bool
	reported map[task.Key]bool

	mu       sync.Mutex
	hangups  map[task.Key]*ipc.Hangup
	changed  map[task.Key]bool
	anything chan struct{}
}

// NewWatcher returns a watcher of nothing. The caller must Close it.
func (r *Root) NewWatcher() *Watcher {
	return &Watcher{
		root: r, paths: map[string]bool{}, interval: backstop, swept: time.Now(), sweeping: true,
		hangups: map[task.Key]*ipc.Hangup{}, changed: map[task.Key]bool{}, anything: make(chan struct{}, 1),
	}
}

// Outcome watches for a task's end. For a running task that is the closing of its wake
// FIFO, which also happens when its supervisor is killed. Output does not count.
func (w *Watcher) Outcome(key task.Key) {
	if w.watchHangup(key) {
		w.unwatch(w.root.Dir(key).Path())
	} else {
		w.watch(w.root.Dir(key).Path(), key)
	}
}

// Activity watches for any change to a task: output, events, messages or its end.
func (w *Watcher) Activity(key task.Key) {
	w.watchHangup(key)
	w.watch(w.root.Dir(key).Path(), key)
}

// Commits watches for any transaction. It watches the journal's directory, since the file may
// be replaced.
func (w *Watcher) Commits() { w.watch(w.root.path, "") }

// Forget stops watching a finished task.
func (w *Watcher) Forget(key task.Key) { w.unwatch(w.root.Dir(key).Path()) }

// SweepEvery shortens the time after which everything counts as changed.
func (w *Watcher) SweepEvery(interval time.Duration) { w.interval = min(w.interval, interval) }

// Sweeping reports whether it is time to look at everything.
func (w *Watcher) Sweeping() bool { return w.sweeping }

// MayHaveChanged reports whether the last Next may have been about a task.
func (w *Watcher) MayHaveChanged(key task.Key) bool { return w.sweeping || w.reported[key] }

// Next waits for a change. It reports a sweep if it is time to look at everything instead.
func (w *Watcher) Next(ctx context.Context) (sweep bool, err error) {
	if ctx.Err() != nil { // or a stream of changes could outrun a timeout
		return false, context.Cause(ctx)
	}
	timer := time.NewTimer(w.interval - time.Since(w.swept))
	defer timer.Stop()
	select {
	case <-ctx.Done():
		return false, context.Cause(ctx)
	case <-w.anything:
	case <-timer.C:
		sweep = true
		w.swept = time.Now()
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.sweeping = sweep
	w.reported = w.changed
	w.changed = map[task.Key]bool{}
	return sweep, nil
}

func (w *Watcher) mark(key task.Key) {
	w.mu.Lock()
	w.changed[key] = true
	w.mu.Unlock()
	ipc.Nudge(w.anything)
}

func (w *Watcher) watchHangup(key task.Key) bool {
	w.mu.Lock()
	watched := w.hangups[key] != nil
	crowded := len(w.hangups) >= maxHangups
	w.mu.Unlock()
	if watched || crowded {
		return watched
	}
	hangup := ipc.WatchHangup(w.root.abs(taskFile(key, wakeFIFO)))
	if hangup == nil {
		return false
	}
	w.mu.Lock()
	w.hangups[key] = hangup
	w.mu.Unlock()
	w.mark(key)
	go func() {
		hangup.Wait()
		hangup.Close()
		w.mu.Lock()
		delete(w.hangups, key)
		w.mu.Unlock()
		w.mark(key)
		time.AfterFunc(settleDelay, func() { w.mark(key) })
	}()
	return true
}

func (w *Watcher) watch(path string, key task.Key) {
	if w.paths[path] {
		return
	}
	w.paths[path] = true
	defer w.mark(key)
	if w.notify == nil && w.interval > pollInterval {
		if notify, err := fsnotify.NewWatcher(); err == nil { // if not, poll
			w.notify = notify
			go w.forward(notify)
		}
	}
	if w.notify == nil || w.notify.Add(path) != nil {
		w.SweepEvery(pollInterval)
	}
}

func (w *Watcher) forward(notify *fsnotify.Watcher) {
	var commits pacer
	for {
		select {
		case event, open := <-notify.Events:
			if !open {
				return
			}
			dir := filepath.Dir(event.Name)
			if dir == w.root.path {
				w.mark("")
				commits.pause() // meanwhile the kernel merges the events of a busy root
				continue
			}
			// …/OWNER/SHARD/ID/FILE
			w.mark(task.Key(filepath.Base(filepath.Dir(filepath.Dir(dir))) + "/" + filepath.Base(dir)))
		case _, open := <-notify.Errors: // an overflow; the backstop makes up for it
			if !open {
				return
			}
		}
	}
}

// pacer spaces out the reports of commits, each of which costs the waiter a look.
type pacer struct {
	length time.Duration
	ended  time.Time
}

func (p *pacer) pause() {
	if time.Since(p.ended) > shortestCommitPause {
		p.length = shortestCommitPause
	} else {
		p.length = min(p.length+p.length/4, longestCommitPause)
	}
	time.Sleep(p.length)
	p.ended = time.Now()
}

func (w *Watcher) unwatch(path string) {
	if w.paths[path] && w.notify != nil {
		_ = w.notify.Remove(path) // it fails if the path has gone, and the watch with it
	}
	delete(w.paths, path)
}

// Close removes the watches first: exiting with a live one takes milliseconds.
func (w *Watcher) Close() {
	for path := range w.paths {
		w.unwatch(path)
	}
	if w.notify != nil {
		go w.notify.Close()
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, hangup := range w.hangups {
		go hangup.Close()
	}
}
