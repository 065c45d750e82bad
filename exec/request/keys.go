package request

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"tasks/exec/request/option"
	"tasks/taskfs/fault"
	"tasks/taskfs/textutil"
)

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
	case k.dir != "" && (o.Arg == option.ArgFile || o.Arg == option.ArgDir):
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
