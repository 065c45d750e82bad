package render

import (
	"cmp"
	"encoding/csv"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"tasks/exec"
	"tasks/taskfs/textutil"
)

// Fields is the values of some gjson paths, a row for each task.
type Fields struct {
	paths []string
	rows  [][]gjson.Result
}

// FieldsOf looks the paths up in the JSON of each task.
func FieldsOf(tasks []*exec.Task, paths []string) Fields {
	fields := Fields{paths: paths}
	for _, t := range tasks {
		document, _ := textutil.JSON(t) // it was read from JSON, so it can be written as that
		fields.rows = append(fields.rows, gjson.GetManyBytes(document, paths...))
	}
	return fields
}

// Absent lists the paths that none of the tasks has, if there are any tasks.
func Absent(tasks []*exec.Task, paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		has := func(t *exec.Task) bool { return FieldsOf([]*exec.Task{t}, []string{path}).rows[0][0].Exists() }
		return len(tasks) == 0 || slices.ContainsFunc(tasks, has)
	})
}

// table writes a column for each path. Times are local, and a dash stands for no value.
func (f Fields) table(w io.Writer, s Screen) {
	columns := make([]column, len(f.paths))
	for i, path := range f.paths {
		columns[i] = column{title: Clean(path), minWidth: 8}
	}
	rows := make([][]cell, len(f.rows))
	for i, values := range f.rows {
		for _, value := range values {
			rows[i] = append(rows[i], cell{text: cmp.Or(localTime(fieldText(value)), "-")})
		}
	}
	s.table(w, columns, rows)
}

// csv writes the paths, and then the values as the JSON has them.
func (f Fields) csv(w io.Writer, s Screen) {
	out := csv.NewWriter(w)
	write := func(texts []string) {
		for i, text := range texts {
			texts[i] = defuse(text)
			if s.Terminal {
				texts[i] = Clean(texts[i])
			}
		}
		_ = out.Write(texts) // w keeps the error
	}
	write(slices.Clone(f.paths))
	for _, values := range f.rows {
		texts := make([]string, len(values))
		for i, value := range values {
			texts[i] = fieldText(value)
		}
		write(texts)
	}
	out.Flush()
}

func fieldText(value gjson.Result) string {
	if value.Type == gjson.String || value.Type == gjson.Null {
		return value.Str
	}
	return value.Raw
}

// defuse puts an apostrophe before what a spreadsheet would take for a formula. -0.5 stays a number.
func defuse(text string) string {
	if _, isNumber := decimal(text); isNumber {
		return text
	}
	if strings.IndexAny(text, "\t\r") == 0 || strings.IndexAny(strings.TrimSpace(text), "=+-@＝＋－＠") == 0 {
		return "'" + text
	}
	return text
}

// decimal reads a number in digits, and not the NaN or Inf that ParseFloat takes too.
func decimal(text string) (float64, bool) {
	if strings.Trim(text, "0123456789+-.eE") != "" {
		return 0, false
	}
	number, err := strconv.ParseFloat(text, 64)
	return number, err == nil && !math.IsInf(number, 0)
}
