package commands

import (
	"slices"
	"strings"

	"tasks/commands/render"
	"tasks/exec"
	"tasks/exec/request/option"
	"tasks/taskfs/fault"
	"tasks/taskfs/textutil"
	"tasks/taskfs/units"
)

// fieldOptions is the flags of a list that take gjson paths of a task.
type fieldOptions struct {
	columns []string
	sort    []string // with a - before those that descend
	csv     bool
}

func (o *fieldOptions) flags() option.Set {
	others := []string{"quiet", "tree", "timeline"}
	return option.Set{
		{Name: "columns", Arg: "PATHS", Usage: "show these fields, by gjson path: task_id,meta.lr", Excludes: others, Value: pathList(&o.columns)},
		{Name: "sort", Arg: "PATHS", Usage: "sort by these fields, before the limit; -PATH descends", Excludes: []string{"tree"}, Value: pathList(&o.sort)},
		{Name: "csv", Usage: "print the columns as CSV, with no default limit", Excludes: append(others, "watch"), Value: option.Switch(&o.csv)},
	}
}

func pathList(paths *[]string) option.Value {
	return option.Func(option.KindList, func(text string) error {
		for _, path := range splitPaths(text) {
			path = strings.TrimSpace(path)
			if strings.TrimPrefix(path, "-") == "" {
				return fault.Invalidf("%s holds an empty path", textutil.Quote(text))
			}
			*paths = append(*paths, path)
		}
		return nil
	})
}

// splitPaths cuts at the commas that are not part of a path: escaped, quoted or in brackets.
func splitPaths(text string) (paths []string) {
	start, depth, quoted := 0, 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '(' || c == '[' || c == '{':
			depth++
		case c == ')' || c == ']' || c == '}':
			depth--
		case c == ',' && depth == 0:
			paths = append(paths, text[start:i])
			start = i + 1
		}
	}
	return append(paths, text[start:])
}

// paths is the columns that were asked for, or nil for the usual table.
func (o *fieldOptions) paths() []string {
	if o.csv && len(o.columns) == 0 {
		return []string{"task_id", "name", "status", "queue", "created_at", "started_at", "finished_at", "result.exit_code", "command"}
	}
	return o.columns
}

// list is ListService.List, in the order of --sort. The limit then keeps the first tasks of that order.
func (o *lister) list(m *exec.Manager, filter exec.Filter) (*exec.List, error) {
	if len(o.fields.sort) == 0 {
		return m.Lists.List(filter)
	}
	limit := filter.Limit
	filter.Limit = units.Unset
	list, err := m.Lists.List(filter)
	if err != nil {
		return nil, err
	}
	list.Tasks = o.fields.sorted(list.Tasks)
	if limit != units.Unset && len(list.Tasks) > limit {
		list.Tasks = list.Tasks[:limit]
		list.Total = limit
		list.More = true
	}
	return list, nil
}

func (o *fieldOptions) sorted(tasks []*exec.Task) []*exec.Task {
	paths, descending := o.sortPaths()
	sorted := make([]*exec.Task, len(tasks))
	for to, from := range render.FieldsOf(tasks, paths).Order(descending) {
		sorted[to] = tasks[from]
	}
	return sorted
}

func (o *fieldOptions) sortPaths() (paths []string, descending []bool) {
	for _, given := range o.sort {
		path, descends := strings.CutPrefix(given, "-")
		paths = append(paths, path)
		descending = append(descending, descends)
	}
	return paths, descending
}

// noteAbsentFields points out what may be a typo.
func (o *lister) noteAbsentFields(tasks []*exec.Task) {
	paths, _ := o.fields.sortPaths()
	paths = append(paths, o.fields.columns...)
	slices.Sort(paths)
	for _, path := range render.Absent(tasks, slices.Compact(paths)) {
		o.note("no listed task has the field %s", textutil.Quote(path))
	}
}
