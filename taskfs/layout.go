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
	recordFile      = "task.json"
	resultFile      = "result.json"
	eventsFile      = "events.jsonl"
	reportFile      = "report.json"
	cursorFile      = "cursor.json"
	stdinFile       = "stdin"
	patchFile       = "changes.patch"
	hookLogFile     = "on-finish.log"
	screenFile      = "screen.txt"
	inboxDir        = "inbox"
	outboxDir       = "outbox"
	scratchDir      = "scratch"
	worktreeDir     = "worktree"
	wakeFIFO        = "wake"
	relayFIFO       = "relay"
	witnessFIFO     = "stdout"
	terminalSocket  = "terminal"
	attachingMark   = "attaching"
	unlaunchedMark  = "unlaunched"
	launchedPrefix  = "launched."
	disownedMark    = "disowned"
	stopMarker      = "unstored-stop"
	deadlineMarker  = "unstored-deadline"
	exitMarker      = "unstored-exit"
	noCommandMarker = "no-command"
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
