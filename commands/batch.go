package commands

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"tasks/exec/request"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
	"tasks/taskfs/units"
)

// readBatch makes a request of each line of a file. base holds what applies to all.
func (a *app) readBatch(name string, base request.Request) (requests []*request.Request, err error) {
	data, err := a.readAll(name, "batch", task.MaxBatchBytes)
	if err != nil {
		return nil, err
	}
	bulk := 0
	for number, text := range textutil.Lines(data) {
		if strings.TrimSpace(text) == "" {
			continue
		}
		if len(requests) == task.MaxBatchTasks {
			return nil, fault.Invalidf("a batch holds at most %d tasks", task.MaxBatchTasks).Hintf("split the file")
		}
		req := base
		req.Source = fmt.Sprintf("line %d", number)
		if err := a.parseBatchLine(text, &req); err != nil {
			return nil, fmt.Errorf("%s: %w", req.Source, err)
		}
		if bulk += bulkOf(&req); bulk > task.MaxBatchBulk {
			return nil, fault.Invalidf("the tasks up to %s hold more than %s together", req.Source, units.Size(task.MaxBatchBulk)).Hintf("split the file")
		}
		requests = append(requests, &req)
	}
	return requests, nil
}

// bulkOf is how many bytes of free text a request would store.
func bulkOf(r *request.Request) int {
	bulk := len(r.Description) + len(r.OnFinish) + len(r.Prompt)
	for _, word := range slices.Concat(r.Command, r.Env, textutil.Strings[textutil.Bytes](r.Leases)) {
		bulk += len(word)
	}
	for key, value := range r.Meta {
		bulk += len(key) + len(value)
	}
	return bulk
}

// objectOpening tells {"command": …} from the shell's { a; b; } and { "$a"; b; }. It accepts
// the wrong quotes too, so that they are refused as JSON, and not run.
var objectOpening = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\{(["'“‘]|\s+["'“‘][^"'”’]*["'”’]\s*:)`)
})

func isObject(text string) bool { return objectOpening().MatchString(text) }

// checkShellLine refuses what is plainly a piece of something longer, each other piece of
// which would run as a command too.
func checkShellLine(text string) error {
	bare := strings.TrimSpace(text)
	switch backslashes := len(text) - len(strings.TrimRight(text, `\`)); {
	case bare == "{" || bare == "[" || strings.HasPrefix(bare, "[{"):
		return fault.Invalidf("each task must be one line: a shell line, or one JSON object").Hintf("jq -c puts an object on a line, and jq -c '.[]' those of an array")
	case backslashes%2 == 1:
		return fault.Invalidf("it ends in a backslash, but a task cannot go on to the next line").Hintf("join the lines")
	}
	return nil
}

func (a *app) parseBatchLine(text string, r *request.Request) error {
	if !isObject(text) {
		if r.AgentName != "" && r.AgentName != task.EnvelopeAgent {
			return fault.Invalidf("a line for an agent must be an object").Hintf(`write {"prompt": "TEXT"}`)
		}
		r.Command = task.ShellCommand(text)
		return checkShellLine(text)
	}
	members, _, err := textutil.Members(text)
	if err != nil {
		return err
	}
	options := a.taskFlags(r)
	for _, member := range members {
		name := strings.ReplaceAll(strings.ToLower(strings.TrimSpace(member.Key)), "_", "-")
		if o := findOption(options, name); o != nil && o.given && !o.repeatable() || name == "command" && len(r.Command) > 0 {
			return fault.Invalidf("%s is given twice", name)
		}
		if err := setBatchField(r, options, name, member.Value); err != nil {
			return err
		}
	}
	return atMostOne(options, "prompt", "prompt-file")
}

func setBatchField(r *request.Request, options []*option, name string, raw json.RawMessage) error {
	o := findOption(options, name)
	if o == nil && name != "command" {
		problem := fault.Invalidf("unknown key %s", textutil.Quote(name))
		if near := nearest(name, append(optionNames(options), "command")); near != "" {
			return problem.Hintf("did you mean %s?", near)
		}
		return problem.Hintf("the keys are command, and the flags of tasks run that describe one task")
	}
	if o != nil && slices.Contains([]string{"N", "PID", "DURATION", "SIZE"}, o.value) {
		raw = textutil.PlainNumber(raw)
	}
	values, err := batchValues(raw)
	switch {
	case err != nil:
		return fmt.Errorf("%s: %w", name, err)
	case o == nil && raw[0] == '"':
		r.Command = task.ShellCommand(values[0])
		_, err = notBlank[string](values[0])
		return err
	case o == nil && raw[0] == '[':
		r.Command = textutil.Strings[textutil.Bytes](values)
		return nil
	case o == nil:
		return fault.Invalidf("command must be an array or a shell line")
	case raw[0] == '{' && !strings.Contains(o.value, "="), len(values) > 1 && !o.repeatable():
		return fault.Invalidf("%s takes one value", name)
	case o.value == "FILE" && slices.Contains(values, stdinName):
		return fault.Invalidf("%s in a batch must name a file", name)
	}
	for _, value := range values {
		if err := o.assign(value); err != nil {
			return err
		}
	}
	return nil
}

// batchValues turns a JSON value into what would be typed: one value, one for each item of
// an array, or KEY=VALUE for each field of an object.
func batchValues(raw json.RawMessage) (values []string, err error) {
	var items []json.RawMessage
	var prefixes []string
	switch raw[0] {
	case 'n':
	case '[':
		err = json.Unmarshal(raw, &items)
	case '{':
		var fields map[string]json.RawMessage
		err = json.Unmarshal(raw, &fields)
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			items, prefixes = append(items, fields[key]), append(prefixes, key+"=")
		}
	default:
		items = append(items, raw)
	}
	for i, item := range items {
		value := string(item)
		if bytes.ContainsAny(item[:1], "[{n") {
			return nil, fault.Invalidf("a value must be a string, a number, true or false")
		} else if item[0] == '"' {
			err = json.Unmarshal(item, &value)
		}
		if prefixes != nil {
			value = prefixes[i] + value
		}
		values = append(values, value)
	}
	return values, err
}
