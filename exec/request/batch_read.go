package request

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"tasks/exec/request/option"
	"tasks/exec/shell"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
	"tasks/taskfs/units"
)

// ReadBatch makes a request of each line of a file. base holds what applies to all.
func ReadBatch(files Files, name string, base Request) (*Batch, error) {
	data, err := files.ReadAll(name, "batch", task.MaxBatchBytes)
	if err != nil {
		return nil, err
	}
	batch := &Batch{}
	members := newMemberNamer()
	textBytes := 0
	var req Request
	for number, text := range textutil.Lines(data) {
		if strings.TrimSpace(text) == "" {
			continue
		}
		if batch.Len() == task.MaxBatchTasks {
			return nil, fault.Invalidf("a batch holds at most %d tasks", task.MaxBatchTasks).Hintf("split the file")
		}
		req = base
		req.Source = lineSource(number)
		if err := parseBatchLine(text, &req); err != nil {
			return nil, req.Locate(err)
		}
		textBytes += textSize(&req)
		if textBytes > task.MaxBatchBulk {
			return nil, fault.Invalidf("the tasks up to %s hold more than %s together", req.Source, units.Size(task.MaxBatchBulk)).Hintf("split the file")
		}
		members.assign(&req)
		batch.add(number, &req, !isObject(text))
	}
	batch.Notes = directiveNotes(data)
	if batch.Len() == 0 {
		batch.Notes = append(batch.Notes, "the batch holds no task, so nothing was run")
	}
	return batch, nil
}

// directiveNotes names the first comment that a cluster's scheduler would have acted on.
func directiveNotes(data []byte) []string {
	directives := []string{"#SBATCH", "#DISBATCH", "#PBS", "#BSUB"}
	for number, line := range textutil.RawLines(data) {
		word := firstWord(line)
		if slices.Contains(directives, strings.ToUpper(word)) {
			return []string{fmt.Sprintf("line %d: %s is another tool's directive, and is passed over as a comment; each other line is a task", number, word)}
		}
	}
	return nil
}

func firstWord(line string) string {
	for word := range strings.FieldsSeq(line) {
		return word
	}
	return ""
}

// textSize is how many bytes of free text a request would store.
func textSize(r *Request) int {
	size := len(r.Description) + len(r.OnFinish) + len(r.Prompt)
	for _, word := range slices.Concat(r.Command, r.Env, textutil.Strings[textutil.Bytes](r.Leases)) {
		size += len(word)
	}
	for key, value := range r.Meta {
		size += len(key) + len(value)
	}
	return size
}

// objectOpening tells {"command": …} from the shell's { a; b; } and { "$a"; b; }. It accepts
// the wrong quotes too, so that they are refused as JSON, and not run.
var objectOpening = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\{(["'“‘]|\s+["'“‘][^"'”’]*["'”’]\s*:)`)
})

func isObject(text string) bool {
	return strings.HasPrefix(text, "{") && objectOpening().MatchString(text)
}

// CheckShellLine refuses what is plainly a piece of something longer, each other piece of
// which would run as a command too.
func CheckShellLine(text string) error {
	bare := strings.TrimSpace(text)
	switch {
	case bare == "{" || bare == "[" || strings.HasPrefix(bare, "[{"):
		return fault.Invalidf("each task must be one line: a shell line, or one JSON object").Hintf("jq -c puts an object on a line, and jq -c '.[]' those of an array")
	case shell.EndsInBackslash(text):
		return fault.Invalidf("it ends in a backslash, but a task cannot go on to the next line").Hintf("join the lines")
	}
	return nil
}

func parseBatchLine(text string, r *Request) error {
	if isObject(text) {
		return parseBatchObject(text, r)
	}
	if r.HasProfileAgent() {
		return fault.Invalidf("a line for an agent must be an object").Hintf(`write {"prompt": "TEXT"}`)
	}
	r.SetLine(text)
	return CheckShellLine(text)
}

func parseBatchObject(text string, r *Request) error {
	if option.Exceeds(gjson.Parse(text), task.MaxRepeats) {
		return fault.Invalidf("an object takes at most %d keys", task.MaxRepeats)
	}
	members, _, err := textutil.Members(text) // the caller knows the line
	if err != nil {
		return err
	}
	keys := NewKeys(r, Files{}, "")
	for _, member := range members {
		if err := keys.Set(member.Key, gjson.ParseBytes(member.Value)); err != nil {
			return err
		}
	}
	return keys.Check()
}
