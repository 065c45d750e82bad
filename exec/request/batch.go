package request

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"tasks/exec/request/option"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
	"tasks/taskfs/units"
)

// Batch is the requests of a file, and what its author should be told. A request is large, so
// shell lines share one as their model, and each keeps only what is its own.
type Batch struct {
	Notes  []string
	lines  []batchLine
	shared *Request // the model of the shell lines
}

type batchLine struct {
	model   *Request
	number  int
	command []textutil.Bytes
	member  task.Member
}

// Len counts the requests.
func (b *Batch) Len() int { return len(b.lines) }

// At returns a copy of a request.
func (b *Batch) At(i int) Request {
	line := b.lines[i]
	r := *line.model
	r.Source = lineSource(line.number)
	r.Command = line.command
	r.Member = line.member
	return r
}

func lineSource(number int) string { return "line " + strconv.Itoa(number) }

// Prepare has p prepare each request. It returns the models, which have all their inputs.
func (b *Batch) Prepare(p *Preparer) (models []*Request, err error) {
	var r, shared Request // the shared model must stay as it is until the last line
	for i := range b.lines {
		line := &b.lines[i]
		r = b.At(i)
		if err := p.Prepare(&r); err != nil {
			return nil, r.Locate(err)
		}
		line.command = r.Command
		switch {
		case line.model != b.shared:
			*line.model = r
			models = append(models, line.model)
		case shared.Command == nil:
			shared = r
			models = append(models, b.shared)
		}
	}
	if b.shared != nil {
		*b.shared = shared
	}
	return models, nil
}

func (b *Batch) add(number int, r *Request, isShellLine bool) {
	model := b.shared
	if model == nil || !isShellLine {
		model = new(*r)
	}
	if isShellLine {
		b.shared = model
	}
	b.lines = append(b.lines, batchLine{model, number, r.Command, r.Member})
}

// ReadBatch makes a request of each line of a file. base holds what applies to all.
func ReadBatch(files Files, name string, base Request) (*Batch, error) {
	data, err := files.ReadAll(name, "batch", task.MaxBatchBytes)
	if err != nil {
		return nil, err
	}
	batch := &Batch{}
	roll, bulk := NewRoll(), 0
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
		bulk += bulkOf(&req)
		if bulk > task.MaxBatchBulk {
			return nil, fault.Invalidf("the tasks up to %s hold more than %s together", req.Source, units.Size(task.MaxBatchBulk)).Hintf("split the file")
		}
		roll.Enter(&req)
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
		for word := range strings.FieldsSeq(line) {
			if slices.Contains(directives, strings.ToUpper(word)) {
				return []string{fmt.Sprintf("line %d: %s is another tool's directive, and is passed over as a comment; each other line is a task", number, word)}
			}
			break
		}
	}
	return nil
}

// bulkOf is how many bytes of free text a request would store.
func bulkOf(r *Request) int {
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

func isObject(text string) bool {
	return strings.HasPrefix(text, "{") && objectOpening().MatchString(text)
}

// CheckShellLine refuses what is plainly a piece of something longer, each other piece of
// which would run as a command too.
func CheckShellLine(text string) error {
	bare := strings.TrimSpace(text)
	backslashes := len(text) - len(strings.TrimRight(text, `\`))
	switch {
	case bare == "{" || bare == "[" || strings.HasPrefix(bare, "[{"):
		return fault.Invalidf("each task must be one line: a shell line, or one JSON object").Hintf("jq -c puts an object on a line, and jq -c '.[]' those of an array")
	case backslashes%2 == 1:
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

// Keys fills a request from the keys of a batch's line, or of a project's table.
type Keys struct {
	request *Request
	options option.Set
	dir     string
}

// NewKeys returns Keys whose relative paths start at dir or, if that is empty, where the caller is.
func NewKeys(r *Request, files Files, dir string) *Keys {
	return &Keys{request: r, options: Options(r, files), dir: dir}
}

// Set takes one key, as its author spelt it.
func (k *Keys) Set(key string, value gjson.Result) error {
	name := option.NameOfKey(key)
	if name == "command" {
		return setBatchCommand(k.request, value)
	}
	o := k.options.Find(name)
	switch {
	case o == nil:
		return errUnknownKey(k.options, key)
	case o.Given() && !o.Repeats():
		return fault.Invalidf("%s is given twice", name)
	case o.Kind == option.KindFile && value.Str == StdinName:
		return fault.Invalidf("%s in a batch must name a file", name)
	case k.dir != "" && (o.Arg == "FILE" || o.Arg == "DIR"):
		rooted, err := rootPaths(k.dir, value)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		value = rooted
	}
	return o.AssignJSON(name, "--"+o.Name, value)
}

// Check refuses keys that rule each other out.
func (k *Keys) Check() error { return k.options.CheckExclusions() }

// rootPaths makes a path, or an array of them, absolute.
func rootPaths(dir string, value gjson.Result) (gjson.Result, error) {
	if value.IsObject() { // the option refuses it
		return value, nil
	}
	paths, err := option.Texts(value)
	if err != nil {
		return value, err
	}
	for i, path := range paths {
		if strings.TrimSpace(path) != "" && !filepath.IsAbs(path) {
			paths[i] = dir + "/" + path
		}
	}
	array, err := textutil.JSON(paths)
	return gjson.ParseBytes(array), err
}

func setBatchCommand(r *Request, value gjson.Result) error {
	if len(r.Command) > 0 {
		return fault.Invalidf("command is given twice")
	}
	if value.IsArray() {
		return r.SetCommand(value)
	}
	if value.Type != gjson.String {
		return fault.Invalidf("command must be an array or a shell line")
	}
	texts, err := option.Texts(value)
	if err != nil {
		return err
	}
	line, err := option.NotBlank[string](texts[0])
	if err != nil {
		return fmt.Errorf("command: %w", err)
	}
	r.SetLine(line)
	return nil
}

func errUnknownKey(options option.Set, key string) error {
	problem := fault.Invalidf("unknown key %s", textutil.Quote(key))
	if near := option.Nearest(option.NameOfKey(key), append(options.Names(), "command")); near != "" {
		return problem.Hintf("did you mean %s?", strings.ReplaceAll(near, "-", "_"))
	}
	return problem.Hintf("the keys are command, and the flags of tasks run that describe one task")
}
