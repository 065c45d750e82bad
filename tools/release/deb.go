package main

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
)

const control = `Package: tasks
Version: %s
Architecture: %s
Maintainer: %s
Installed-Size: %d
Section: utils
Priority: optional
Suggests: git
Description: run commands and agents in the background, with no daemon
 It keeps each task's output and exit code, queues tasks, and stops a task
 together with every process that it started.
`

// deb is a Debian package as deb(5) describes it: an ar archive of three members.
func (r *release) deb(arch string, files []file) ([]byte, error) {
	files, kibibytes := slices.Clone(files), 0
	for i, f := range files {
		switch f.path {
		case manPage:
			files[i] = file{path: manPage + ".gz", data: compress(f.data)}
		case zshCompletion: // where Debian's zsh looks
			files[i].path = "share/zsh/vendor-completions/_tasks"
		}
		kibibytes += len(files[i].data)/1024 + 1
	}
	data, err := r.tarball("./usr/", files)
	if err != nil {
		return nil, err
	}
	// With a tilde, 1.2.0-rc1 sorts before 1.2.0.
	version := strings.ReplaceAll(r.version, "-", "~")
	maintainer := cmp.Or(os.Getenv("DEBEMAIL"), "unknown")
	description, err := r.tarball("./", []file{{path: "control", data: fmt.Appendf(nil, control, version, arch, maintainer, kibibytes)}})

	deb := bytes.NewBufferString("!<arch>\n")
	for _, member := range []file{{path: "debian-binary", data: []byte("2.0\n")}, {path: "control.tar.gz", data: description}, {path: "data.tar.gz", data: data}} {
		fmt.Fprintf(deb, "%-16s%-12d%-6d%-6d%-8s%-10d`\n", member.path, r.time.Unix(), 0, 0, "100644", len(member.data))
		deb.Write(member.data)
		if len(member.data)%2 == 1 {
			deb.WriteByte('\n')
		}
	}
	return deb.Bytes(), err
}
