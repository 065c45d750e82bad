package commands

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"runtime/debug"

	"tasks/commands/cli"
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

func versionVerb(e *env) *cli.Verb {
	return &cli.Verb{
		Name: "version", Aliases: []string{"--version"}, Group: groupUpkeep,
		Summary: "Show the version, and the commit that it was built from",
		Details: "The commit is unknown in a build made outside a git checkout, by go run, or with -buildvcs=false.",
		Example: "tasks --version\ntasks version --field commit",
		Run: func(context.Context, []string) error {
			b := thisBuild()
			return show(e.printer, b, func() { e.println(b.String()) })
		},
	}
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
			b.Modified = setting.Value == "true"
		}
	}
	return b
}

func (b build) String() string {
	source := fmt.Sprintf("commit %.12s", cmp.Or(b.Commit, "unknown"))
	if b.Modified {
		source += ", modified"
	}
	return fmt.Sprintf("tasks %s (%s) %s %s", cmp.Or(b.Version, "devel"), source, b.Go, b.Platform)
}
