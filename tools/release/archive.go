package main

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

type file struct {
	path string
	data []byte
	mode int64 // 0 for 0644
}

const (
	manPage       = "share/man/man1/tasks.1"
	zshCompletion = "share/zsh/site-functions/_tasks"
)

// contents is what is installed, by its path under a prefix such as /usr/local.
func contents(binary []byte) ([]file, error) {
	sources := map[string]string{
		manPage:       "docs/tasks.1",
		zshCompletion: "completions/tasks.zsh",

		"share/bash-completion/completions/tasks":    "completions/tasks.bash",
		"share/fish/vendor_completions.d/tasks.fish": "completions/tasks.fish",
		"share/doc/tasks/README.md":                  "README.md",
	}
	err := filepath.WalkDir("docs", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && path != sources[manPage] {
			sources["share/doc/tasks/"+path] = path
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	files := []file{{"bin/tasks", binary, 0o755}}
	for path, source := range sources {
		data, err := os.ReadFile(source)
		if err != nil {
			return nil, err
		}
		files = append(files, file{path: path, data: data})
	}
	slices.SortFunc(files, func(a, b file) int { return strings.Compare(a.path, b.path) })
	return files, nil
}

// tarball is a .tar.gz of the files under a prefix, with an entry for each directory.
func (r *release) tarball(prefix string, files []file) ([]byte, error) {
	var plain bytes.Buffer
	var errs []error
	archive := tar.NewWriter(&plain)
	made := map[string]bool{}
	add := func(kind byte, f file) {
		err := archive.WriteHeader(&tar.Header{
			Typeflag: kind, Name: f.path, Size: int64(len(f.data)), Mode: cmp.Or(f.mode, 0o644),
			ModTime: r.time, Uname: "root", Gname: "root", Format: tar.FormatGNU,
		})
		if err == nil {
			_, err = archive.Write(f.data)
		}
		errs = append(errs, err)
	}
	for _, f := range files {
		f.path = prefix + f.path
		for i, c := range []byte(f.path) {
			if dir := f.path[:i+1]; c == '/' && !made[dir] {
				made[dir] = true
				add(tar.TypeDir, file{path: dir, mode: 0o755})
			}
		}
		add(tar.TypeReg, f)
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	if err := archive.Close(); err != nil {
		return nil, err
	}
	return compress(plain.Bytes()), nil
}

func compress(data []byte) []byte {
	var packed bytes.Buffer
	// Debian asks for this level. It is a valid one, and writing to memory cannot fail.
	w, _ := gzip.NewWriterLevel(&packed, gzip.BestCompression)
	_, _ = w.Write(data)
	_ = w.Close()
	return packed.Bytes()
}
