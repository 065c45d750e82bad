package slurm

import (
	"slices"
	"strings"

	"tasks/taskfs/task"
)

// prelude runs on the node, and becomes the command. First it reports on stdout, for srun
// does not say when a job starts, would run it in /tmp for want of its directory, and
// exits 2 for want of its program. Its second line undoes escape. Its variables have names
// that the command's environment will not.
const prelude = `tasks_tag=$1 tasks_dir=$2 tasks_merge=$3; unset "$4"; shift 4
eval "set -- $(n=0; for word do n=$((n + 1)); printf ' "${%d#+}"' "$n"; done)"
report() { echo "$tasks_tag $1 $SLURM_JOB_ID $SLURMD_NODENAME"; }
cd -- "$tasks_dir" 2>/dev/null || { report ` + noDirectory + `; exit 126; }
case $1 in
*/*) [ -e "$1" ] || { report ` + noCommand + `; exit 127; }
	[ -x "$1" ] && [ ! -d "$1" ] || { report ` + notExecutable + `; exit 126; } ;;
*) command -v -- "$1" >/dev/null || { report ` + noCommand + `; exit 127; } ;;
esac
[ "$tasks_merge" = false ] || exec 2>&1
report ` + started + `
exec "$@"`

// escape hides a bare colon from srun, which splits its whole command line there into the
// parts of a heterogeneous job. The prelude takes one + off the front of each word.
func escape(args []string) []string {
	words := slices.Clone(args)
	for i, word := range words {
		if word == ":" || strings.HasPrefix(word, "+") {
			words[i] = "+" + word
		}
	}
	return words
}

// What the prelude can report.
const (
	started       = "started"
	noDirectory   = "no-directory"
	noCommand     = "no-command"
	notExecutable = "not-executable"
)

type report struct {
	finding string
	job     task.Job
}
