package slurm

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
	"tasks/taskfs/units"
)

// ParseOptions reads srun's options, quoted as for a shell. Whether the cluster accepts
// them is known only when a task is to start.
func ParseOptions(text string) (task.Placement, error) {
	words, closed := splitWords(text)
	if !closed {
		return task.Placement{}, fault.Invalidf("the srun options end inside a quotation")
	}
	if !utf8.ValidString(text) || len(text) > task.MaxConfigBytes {
		return task.Placement{}, fault.Invalidf("the srun options must be UTF-8 text of at most %s", units.Size(task.MaxConfigBytes))
	}
	if err := checkOptions(words); err != nil {
		return task.Placement{}, err
	}
	return task.Placement{Slurm: &task.BackendOptions{Options: words}}, nil
}

// checkOptions refuses a reserved option, and a word that would end srun's options.
func checkOptions(words []string) error {
	mayBeValue := false
	for _, word := range words {
		names, hasValue := cutOptions(word)
		if len(names) == 0 && (!mayBeValue || word == "--" || word == ":") {
			return fault.Invalidf("%s is no srun option", textutil.Quote(word)).Hintf("write options alone, as in '--partition=gpu --gres=gpu:1'")
		}
		for _, name := range names {
			if why := reservedBecause(name); why != "" {
				return fault.Invalidf("a queue cannot give srun %s: %s", name, why)
			}
		}
		mayBeValue = len(names) > 0 && !hasValue
	}
	return nil
}

// switches are the letters of srun's options that take no value, so that another may follow in
// the same word.
const switches = "EHOQVXZhlsuv"

// cutOptions reads --name, --name=VALUE, -x, -xVALUE or -vxVALUE. Any other word has no names.
func cutOptions(word string) (names []string, hasValue bool) {
	if !strings.HasPrefix(word, "-") || word == "--" {
		return nil, false
	}
	if strings.HasPrefix(word, "--") {
		name, _, hasValue := strings.Cut(word, "=")
		return []string{name}, hasValue
	}
	for i := 1; i < len(word); i++ {
		letter := word[i : i+1]
		names = append(names, "-"+letter)
		if !strings.Contains(switches, letter) {
			return names, i+1 < len(word)
		}
	}
	return names, false
}

// reservedBecause is empty for an option that a queue may give. Like srun, it takes the start
// of a long option for the whole.
func reservedBecause(name string) string {
	among := func(options ...string) bool {
		return slices.ContainsFunc(options, func(option string) bool { return strings.HasPrefix(option, name) })
	}
	switch {
	case among("-i", "--input", "-o", "--output", "-e", "--error", "-l", "--label", "--pty"):
		return "tasks carries the job's input and output"
	case among("-J", "--job-name", "--jobid", "-M", "--clusters"):
		return "tasks must be able to find each job by its own name"
	case among("-n", "--ntasks", "--multi-prog", "--test-only"):
		return "a task runs its command exactly once (--cpus-per-task asks for more CPUs)"
	case among("-D", "--chdir", "--export"):
		return "a task has its caller's directory and environment (run takes --cwd and --env)"
	}
	return ""
}

// splitWords knows a shell's quotes and backslash, and expands nothing.
func splitWords(text string) (words []string, closed bool) {
	words = []string{}
	var word strings.Builder
	var quote rune
	begun, escaped := false, false
	for _, r := range text + " " {
		switch {
		case escaped && r == '\n': // the line is continued
			escaped = false
		case escaped:
			escaped = false
			if quote == '"' && !strings.ContainsRune("\"\\$`", r) {
				word.WriteByte('\\')
			}
			word.WriteRune(r)
			begun = true
		case r == '\\' && quote != '\'':
			escaped = true
		case quote != 0 && r == quote:
			quote = 0
		case quote == 0 && (r == '\'' || r == '"'):
			quote = r
			begun = true
		case quote != 0 || !unicode.IsSpace(r):
			word.WriteRune(r)
			begun = true
		case begun:
			words = append(words, word.String())
			begun = false
			word.Reset()
		}
	}
	return words, !begun
}
