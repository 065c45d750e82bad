package worktree

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"

	"tasks/exec/proc"
)

// repo runs git in one checkout.
type repo struct {
	dir      string
	env      []string
	settings []string // KEY=VALUE, which outrank the user's configuration
	index    string   // a file to use in place of the checkout's own index
}

// CleanEnv drops the variables by which a caller in a git hook would point git back at
// the user's own checkout.
func CleanEnv(env []string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"}, name)
	})
}

// altersOutput reports whether a variable changes what git prints, whatever its options say.
func altersOutput(setting string) bool {
	return strings.HasPrefix(setting, "GIT_DIFF_OPTS=") || strings.HasPrefix(setting, "GIT_TRACE")
}

// stream runs git between stdin and stdout, either of which may be nil.
func (r repo) stream(stdin io.Reader, stdout io.Writer, args ...string) error {
	path, err := proc.Find("git", r.dir, r.env)
	if err != nil {
		return err
	}
	cmd := exec.Command(path, "-c", "core.hooksPath="+os.DevNull, "-c", "core.fsmonitor=false")
	for _, setting := range r.settings {
		cmd.Args = append(cmd.Args, "-c", setting)
	}
	cmd.Args = append(cmd.Args, args...)
	cmd.Dir = r.dir
	cmd.Env = slices.DeleteFunc(CleanEnv(r.env), altersOutput)
	if r.index != "" {
		cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+r.index)
	}
	var stderr strings.Builder
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, &stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("git %s: %s (%w)", args[0], firstComplaint(stderr.String()), err)
	}
	return nil
}

// firstComplaint passes over the warnings that may come before the cause of a failure.
func firstComplaint(stderr string) string {
	for line := range strings.Lines(stderr) {
		if !strings.HasPrefix(line, "warning:") && !strings.HasPrefix(line, "hint:") {
			return strings.TrimSpace(line)
		}
	}
	return "it gave no reason"
}

func (r repo) run(args ...string) error { return r.stream(nil, nil, args...) }

// output returns what git printed, less the last newline.
func (r repo) output(args ...string) (string, error) {
	var out strings.Builder
	err := r.stream(nil, &out, args...)
	return strings.TrimSuffix(out.String(), "\n"), err
}

// records runs a command that reads and prints records which end in NUL.
func (r repo) records(input []string, args ...string) ([]string, error) {
	var out strings.Builder
	if err := r.stream(strings.NewReader(joinRecords(input)), &out, args...); err != nil {
		return nil, err
	}
	return splitRecords(out.String()), nil
}

func joinRecords(records []string) string {
	if len(records) == 0 {
		return ""
	}
	return strings.Join(records, "\x00") + "\x00"
}

func splitRecords(text string) []string {
	records := strings.Split(text, "\x00")
	return records[:len(records)-1]
}

// gitDir is where git keeps what is this checkout's alone. It goes when the checkout does.
func (r repo) gitDir() (string, error) { return r.output("rev-parse", "--absolute-git-dir") }

// entry is one line of the index.
type entry struct {
	tag, mode, object, stage, path string
}

func (e entry) isRepository() bool { return e.mode == "160000" }

func (e entry) skipsWorktree() bool { return strings.EqualFold(e.tag, "S") }

// isWatched reports whether git looks at the file: it has no assume-unchanged or skip-worktree bit.
func (e entry) isWatched() bool { return e.tag == "H" }

func (r repo) entries() ([]entry, error) {
	lines, err := r.records(nil, "ls-files", "--stage", "-v", "-z")
	if err != nil {
		return nil, err
	}
	entries := make([]entry, len(lines))
	for i, line := range lines {
		head, path, _ := strings.Cut(line, "\t")
		fields := strings.Fields(head)
		if len(fields) != 4 {
			return nil, fmt.Errorf("git ls-files printed %q", line)
		}
		entries[i] = entry{tag: fields[0], mode: fields[1], object: fields[2], stage: fields[3], path: path}
	}
	return entries, nil
}
