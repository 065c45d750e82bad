package slurm

import (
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
	} else if !utf8.ValidString(text) || len(text) > task.MaxConfigBytes {
		return task.Placement{}, fault.Invalidf("the srun options must be UTF-8 text of at most %s", units.Size(task.MaxConfigBytes))
	}
	takesValue := false
	for _, word := range words {
		isOption := len(word) > 1 && word[0] == '-' && word != "--"
		if !isOption && (!takesValue || word == "--" || word == ":") {
			return task.Placement{}, fault.Invalidf("%s is no srun option", textutil.Quote(word)).Hintf("write options alone, as in '--partition=gpu --gres=gpu:1'")
		}
		name, _, joined := strings.Cut(word, "=")
		if isOption && word[1] != '-' {
			name, joined = word[:2], len(word) > 2
		}
		if why := reservedBecause(name); isOption && why != "" {
			return task.Placement{}, fault.Invalidf("a queue cannot give srun %s: %s", name, why)
		}
		takesValue = isOption && !joined
	}
	return task.Placement{Slurm: &task.BackendOptions{Options: words}}, nil
}

func reservedBecause(option string) string {
	switch option {
	case "-i", "--input", "-o", "--output", "-e", "--error", "-l", "--label", "--pty":
		return "tasks carries the job's input and output"
	case "-J", "--job-name", "--jobid", "-M", "--clusters":
		return "tasks must be able to find each job by its own name"
	case "-n", "--ntasks", "--multi-prog", "--test-only":
		return "a task runs its command exactly once (--cpus-per-task asks for more CPUs)"
	case "-D", "--chdir", "--export":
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
		case escaped:
			escaped = false
			if quote == '"' && r != '"' && r != '\\' {
				word.WriteByte('\\')
			}
			word.WriteRune(r)
		case r == '\\' && quote != '\'':
			escaped, begun = true, true
		case quote != 0 && r == quote:
			quote = 0
		case quote == 0 && (r == '\'' || r == '"'):
			quote, begun = r, true
		case quote != 0 || !unicode.IsSpace(r):
			word.WriteRune(r)
			begun = true
		case begun:
			words, begun = append(words, word.String()), false
			word.Reset()
		}
	}
	return words, !begun
}
