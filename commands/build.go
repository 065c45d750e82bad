package commands

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
)

// The linker sets these in a release: -ldflags '-X tasks/commands.version=…'.
var version, commit, modified string

// build is the JSON of version.
type build struct {
	Version  string `json:"version,omitempty"`
	Commit   string `json:"commit,omitempty"`
	Modified bool   `json:"modified"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
}

// thisBuild prefers what the linker was told to what the go command recorded.
func thisBuild() build {
	b := build{Version: version, Commit: commit, Modified: modified == "true", Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH}
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return b
	}
	if info.Main.Version != "(devel)" {
		b.Version = cmp.Or(b.Version, info.Main.Version)
	}
	for _, setting := range info.Settings {
		switch setting.Key {
		case "vcs.revision":
			b.Commit = cmp.Or(b.Commit, setting.Value)
		case "vcs.modified":
			b.Modified = cmp.Or(modified, setting.Value) == "true"
		}
	}
	return b
}

// versionName is never empty, as Version is in a build that has none.
func (b build) versionName() string { return cmp.Or(b.Version, "devel") }

func (b build) String() string {
	source := fmt.Sprintf("commit %.12s", cmp.Or(b.Commit, "unknown"))
	if b.Modified {
		source += ", modified"
	}
	return fmt.Sprintf("tasks %s (%s) %s %s", b.versionName(), source, b.Go, b.Platform)
}
