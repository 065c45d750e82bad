package proc

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"tasks/taskfs/textutil"
)

// ErrNotFound means that a command does not exist.
var ErrNotFound = errors.New("command not found")

// Find resolves a command as a shell with that directory and environment would. A file
// that may not be run is found too, if there is no better.
func Find(name, dir string, env []string) (string, error) {
	places := []string{""}
	if !strings.Contains(name, "/") {
		places = strings.Split(cmp.Or(Getenv(env, "PATH"), "/usr/local/bin:/usr/bin:/bin"), ":")
	}
	fallback := ""
	for _, place := range places {
		path := name
		if place != "" {
			path = place + "/" + name
		}
		if !filepath.IsAbs(path) {
			path = dir + "/" + path
		}
		var stat unix.Stat_t
		if unix.Stat(path, &stat) != nil || stat.Mode&unix.S_IFMT == unix.S_IFDIR && place != "" {
			continue
		}
		if unix.Access(path, unix.X_OK) == nil {
			return path, nil
		}
		fallback = cmp.Or(fallback, path)
	}
	if fallback == "" {
		return "", fmt.Errorf("%w: %s", ErrNotFound, textutil.Quote(name))
	}
	return fallback, nil
}

// Getenv looks a variable up in env.
func Getenv(env []string, name string) (value string) {
	for _, setting := range env {
		if len(setting) > len(name) && setting[len(name)] == '=' && setting[:len(name)] == name {
			value = setting[len(name)+1:]
		}
	}
	return value
}
