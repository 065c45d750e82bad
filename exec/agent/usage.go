package agent

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"tasks/taskfs/task"
)

// usage is an agent's own account of what it used, as a result's usage gives it.
type usage map[string]json.RawMessage

const maxUsageBytes = 64 << 10

// findUsage merges what the selectors find in a line: an object's fields, or any other
// value under the last part of its path.
func findUsage(l *line, selectors []task.Selector) usage {
	found := usage{}
	for _, selector := range selectors {
		value, ok := l.pick(selector)
		if !ok || len(value.Raw) > maxUsageBytes || !gjson.Valid(value.Raw) {
			continue
		}
		if value.IsObject() {
			_ = json.Unmarshal([]byte(value.Raw), &found) // a valid object always fits
			continue
		}
		name := selector.Path[strings.LastIndexByte(selector.Path, '.')+1:]
		found[name] = json.RawMessage(value.Raw)
	}
	return found
}
