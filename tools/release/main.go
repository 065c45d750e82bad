// Release builds what is published: a static binary for each target, in an archive with
// the manual and the completions; a .deb for each Linux target; and their checksums.
// Run it at the top of a git checkout:
//
//	go run ./tools/release [-version 1.2.0] [-targets linux/amd64,…] [-out dist]
//
// The same commit and toolchain give the same bytes.
package main

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"
)

func main() {
	version := flag.String("version", "", "the version (default: the commit's tag, or 0.0.0+DATE.COMMIT)")
	targets := flag.String("targets", "linux/amd64,linux/arm64,darwin/amd64,darwin/arm64", "what to build for")
	out := flag.String("out", "dist", "the directory to write to")
	flag.Parse()
	syscall.Umask(0o022) // nfpm takes modes from the disk
	r, err := describe(*version)
	if err == nil {
		err = r.write(*out, strings.Split(*targets, ","))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

// release is what all the packages of one run have in common.
type release struct {
	version, commit string
	modified        bool
	time            time.Time // the commit's, which every file is given
}

func git(args ...string) (string, error) {
	out, err := exec.Command("git", args...).Output()
	return strings.TrimSpace(string(out)), err
}

func describe(version string) (*release, error) {
	head, err := git("log", "-1", "--no-show-signature", "--format=%H %ct")
	if err != nil {
		return nil, fmt.Errorf("cannot find the commit; run this in a git checkout: %w", err)
	}
	changes, err := git("status", "--porcelain")
	if err != nil {
		return nil, fmt.Errorf("git status: %w", err)
	}
	commit, committed, _ := strings.Cut(head, " ")
	seconds, err := strconv.ParseInt(committed, 10, 64)
	r := &release{commit: commit, modified: changes != "", time: time.Unix(seconds, 0).UTC()}
	if version == "" {
		version, _ = git("describe", "--tags", "--exact-match", "--match=v[0-9]*")
	}
	r.version = strings.TrimPrefix(version, "v")
	if version == "" {
		r.version = fmt.Sprintf("0.0.0+%s.%.8s", r.time.Format("20060102150405"), commit)
	}
	if !regexp.MustCompile(`^[0-9][0-9A-Za-z.+-]*$`).MatchString(r.version) {
		return nil, fmt.Errorf("%q is no version such as 1.2.0 or 1.2.0-rc1", version)
	}
	return r, err
}

func (r *release) write(dir string, targets []string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	var sums strings.Builder
	for _, target := range targets {
		packages, err := r.packages(target)
		if err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
		for _, p := range packages {
			if err := os.WriteFile(filepath.Join(dir, p.path), p.data, 0o644); err != nil {
				return err
			}
			fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(p.data), p.path)
			fmt.Println(filepath.Join(dir, p.path))
		}
	}
	return os.WriteFile(filepath.Join(dir, "SHA256SUMS"), []byte(sums.String()), 0o644)
}

func (r *release) packages(target string) ([]file, error) {
	system, arch, ok := strings.Cut(target, "/")
	if !ok {
		return nil, errors.New("a target is written as linux/amd64")
	}
	binary, err := r.build(system, arch)
	if err != nil {
		return nil, err
	}
	files, err := contents(binary)
	if err != nil {
		return nil, err
	}
	name := fmt.Sprintf("tasks_%s_%s_%s", r.version, system, arch)
	archive, err := r.tarball(name+"/", files)
	packages := []file{{path: name + ".tar.gz", data: archive}}
	if err != nil || system != "linux" {
		return packages, err
	}
	deb, err := r.deb(arch, files)
	return append(packages, file{path: fmt.Sprintf("tasks_%s_%s.deb", r.version, arch), data: deb}), err
}

func (r *release) build(system, arch string) ([]byte, error) {
	dir, err := os.MkdirTemp("", "tasks-release-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	binary := filepath.Join(dir, "tasks")
	stamp := fmt.Sprintf("-s -w -X tasks/commands.version=%s -X tasks/commands.commit=%s -X tasks/commands.modified=%t", r.version, r.commit, r.modified)
	cmd := exec.Command("go", "build", "-trimpath", "-buildvcs=false", "-tags=urfave_cli_no_docs", "-ldflags="+stamp, "-o", binary, ".")
	cmd.Env, cmd.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+arch), os.Stderr
	if err := cmd.Run(); err != nil {
		return nil, fmt.Errorf("go build: %w", err)
	}
	return os.ReadFile(binary)
}
