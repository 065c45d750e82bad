package project

import (
	"github.com/tidwall/gjson"

	"tasks/exec/request"
	"tasks/exec/request/option"
	"tasks/taskfs/fault"
	"tasks/taskfs/textutil"
)

// table is an entry of tasks.toml while it is read.
type table struct {
	*Entry
	keys *request.Keys
}

func (r *reader) readTOML(data []byte) error {
	settings, line, err := flattenTOML(data)
	if err != nil {
		return r.errorAt(line, err)
	}
	tables := map[string]table{}
	for _, s := range settings {
		if err := r.apply(tables, s); err != nil {
			return r.errorAt(s.line, err)
		}
	}
	if len(r.entries) == 0 {
		return fault.Invalidf("%s defines no task", r.file.Name).Hintf(tableHint)
	}
	for _, entry := range r.entries {
		if err := tables[entry.Name].check(); err != nil {
			return entry.Locate(err)
		}
	}
	return nil
}

const tableHint = `each is a table [tasks.NAME], with keys such as command = "npm start"`

// apply takes one setting, whose path is tasks.NAME.KEY or, in a table such as env, one longer.
func (r *reader) apply(tables map[string]table, s setting) error {
	switch {
	case s.path[0] != "tasks":
		return fault.Invalidf("unknown key %s", textutil.Quote(s.path[0])).Hintf(tableHint)
	case len(s.path) < 3 && !s.isTable():
		return fault.Invalidf("%s must be a table", textutil.Quote(s.path[len(s.path)-1])).Hintf(tableHint)
	case len(s.path) == 1:
		return nil
	}
	name := s.path[1]
	if tables[name].Entry == nil {
		entry, err := r.add(name, s.line)
		if err != nil {
			return err
		}
		tables[name] = table{entry, request.NewKeys(&entry.Request, files, r.file.Dir)}
	}
	if len(s.path) == 2 {
		return nil
	}
	return tables[name].set(s)
}

func (t table) set(s setting) error {
	key := option.NameOfKey(s.path[2])
	if key == "name" || key == "id" {
		return fault.Invalidf("%s cannot be set here: the task is known by the name of its table", key)
	}
	value := s.value
	if len(s.path) > 3 {
		value = "{" + quoteJSON(s.path[3]) + ":" + value + "}"
	}
	before := len(t.After)
	if err := t.keys.Set(s.path[2], gjson.Parse(value)); err != nil {
		return err
	}
	for _, dependency := range t.After[before:] {
		t.needsLines[dependency.ID] = s.line
	}
	if !s.isTable() {
		t.settings = append(t.settings, key+"="+value)
	}
	return nil
}

func (t table) check() error {
	if len(t.Command) == 0 && !t.HasProfileAgent() {
		return fault.Invalidf("%s has no command", textutil.Quote(t.Name)).Hintf(`add command = "SHELL LINE", or command = ["PROGRAM", "ARG"]`)
	}
	return t.keys.Check()
}
