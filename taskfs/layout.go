package taskfs

import (
	"path"
	"strconv"
	"strings"

	"tasks/taskfs/disk"
	"tasks/taskfs/task"
)

// The names in a root.
const (
	formatFile    = "format.json"
	identityFile  = "identity.json"
	lockFile      = "lock"
	configFile    = "config.json"
	queuesFile    = "queues.json"
	stopsFile     = "stops.json"
	retentionFile = "retention.json"
	tasksDir      = "tasks"
	envDir        = "env"
	tmpDir        = "tmp"
	stagingDir    = "staging"
	launchersDir  = "sleepers" // the first release wakes what it finds there
	hookSlotsDir  = "hook-slots"
	helperLogFile = "helpers.log"
	damagedDir    = "damaged"
)

// The names in a task's directory.
const (
	recordFile  = "task.json"
	resultFile  = "result.json"
	eventsFile  = "events.jsonl"
	cursorFile  = "cursor.json"
	stdinFile   = "stdin"
	patchFile   = "changes.patch"
	hookLogFile = "on-finish.log"
	screenFile  = "screen.txt"
	scratchDir  = "scratch"
	worktreeDir = "worktree"
)

// The names that are there only while the task is active.
const (
	wakeFIFO       = "wake"        // the supervisor reads it; its closing tells waiters that the task has ended
	relayFIFO      = "relay"       // carries output to run --wait
	witnessFIFO    = "stdout"      // in a sandbox, the command's stdout, by which another can tell that it lives
	terminalSocket = "terminal"    // where the supervisor serves the task's terminal
	reportFile     = "report.json" // the worker's latest turn.result
	inboxDir       = "inbox"       // a file a message
	outboxDir      = "outbox"      // what emit and recv did while the lock was busy, a JSON file each

	// attachingMark says that run -wit is about to attach, so that the command starts at its size.
	attachingMark = "attaching"
	// unlaunchedMark proves that the command has not started. Before the fork it is renamed to
	// launched.PID.START.SESSION, which says who the supervisor is until the record does.
	unlaunchedMark = "unlaunched"
	launchedPrefix = "launched."
	// disownedMark is a symbolic link that says why a task, which ran in another root or on another
	// host, is to be settled without a signal.
	disownedMark = "disowned"
	// noCommandMarker says that no command of the task runs, so that a supervisor which waits for
	// the lock is not taken for overdue.
	noCommandMarker = "no-command"

	// Fallback markers are symbolic links, whose targets hold what a full disk or a busy lock kept
	// from being stored.
	stopMarker     = "unstored-stop"
	deadlineMarker = "unstored-deadline"
	exitMarker     = "unstored-exit"
)

// shardLength leading characters of an id name a subdirectory, so that looking up
// a prefix does not read the whole history.
const shardLength = 2

// Paths within the package are relative to the root until they reach the disk.

func shardDir(key task.Key) string {
	owner, id := key.Split()
	return tasksDir + "/" + owner + "/" + id[:min(len(id), shardLength)]
}

// spreadShards is for a new directory: an owner's has its shards kept apart on the disk.
func (r *Root) spreadShards(dir string) {
	if path.Dir(dir) == tasksDir {
		disk.Spread(r.abs(dir))
	}
}

func taskDir(key task.Key) string {
	_, id := key.Split()
	return shardDir(key) + "/" + id
}

// taskDirOf is the task's directory that a path names or is in, or else empty.
func taskDirOf(path string) string {
	const depth = 4 // tasks/OWNER/XX/ID
	parts := strings.SplitN(path, "/", depth+1)
	switch {
	case parts[0] != tasksDir || len(parts) < depth:
		return ""
	case len(parts) == depth:
		return path
	}
	return strings.TrimSuffix(path, "/"+parts[depth])
}

func taskFile(key task.Key, name string) string { return taskDir(key) + "/" + name }

func envFile(name int64) string { return envDir + "/" + strconv.FormatInt(name, 10) }

func (r *Root) abs(name string) string { return r.path + "/" + name }
