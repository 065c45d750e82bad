package main

import (
	"cmp"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// nfpm is run as a tool, so that it is no dependency of the module. Later versions need a
// newer Go than go.mod asks for.
const nfpm = "github.com/goreleaser/nfpm/v2/cmd/nfpm@v2.46.0"

//go:embed nfpm.yaml
var nfpmConfig []byte

const changelog = `tasks (%s) unstable; urgency=medium

  * Built from commit %s.

 -- %s  %s
`

const lintianOverrides = `# It is static on purpose: one build serves every distribution, and it starts sooner.
tasks: statically-linked-binary [usr/bin/tasks]
`

func maintainer() string { return cmp.Or(os.Getenv("DEBEMAIL"), "unknown") }

// debianVersion has a tilde for a hyphen, so that 1.2.0-rc1 sorts before 1.2.0.
func (r *release) debianVersion() string { return strings.ReplaceAll(r.version, "-", "~") }

// forDebian puts an archive's files where Debian wants them, and adds those that its policy asks for.
func (r *release) forDebian(files []file) []file {
	entry := fmt.Appendf(nil, changelog, r.debianVersion(), r.commit, maintainer(), r.time.Format(time.RFC1123Z))
	debian := []file{
		{path: "share/doc/tasks/changelog.gz", data: compress(entry)},
		{path: "share/lintian/overrides/tasks", data: []byte(lintianOverrides)},
	}
	for _, f := range files {
		switch f.path {
		case manPage:
			f = file{path: manPage + ".gz", data: compress(f.data)}
		case zshCompletion:
			f.path = "share/zsh/vendor-completions/_tasks"
		}
		debian = append(debian, f)
	}
	return debian
}

func (r *release) deb(arch string, files []file) ([]byte, error) {
	dir, err := os.MkdirTemp("", "tasks-deb-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if err := layOut(filepath.Join(dir, "usr"), r.forDebian(files)); err != nil {
		return nil, err
	}
	if err := os.WriteFile(filepath.Join(dir, "nfpm.yaml"), nfpmConfig, 0o644); err != nil {
		return nil, err
	}
	cmd := exec.Command("go", "run", nfpm, "package", "--target", "tasks.deb")
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "ARCH="+arch, "VERSION="+r.debianVersion(), "MAINTAINER="+maintainer(),
		fmt.Sprintf("SOURCE_DATE_EPOCH=%d", r.time.Unix()))
	if out, err := cmd.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("nfpm: %w\n%s", err, out)
	}
	return os.ReadFile(filepath.Join(dir, "tasks.deb"))
}

func layOut(prefix string, files []file) error {
	for _, f := range files {
		path := filepath.Join(prefix, f.path)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, f.data, os.FileMode(cmp.Or(f.mode, 0o644))); err != nil {
			return err
		}
	}
	return nil
}
