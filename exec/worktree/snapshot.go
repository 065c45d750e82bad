package worktree

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"strings"
	"syscall"
)

// baselineFile holds the snapshot of a fresh checkout. It lies in the checkout's git
// directory, so that a resume of a kept worktree finds it.
const baselineFile = "/tasks-baseline"

// snapshot has a digest for each path of the index that is on the disk. Unlike git's, it is
// of the very bytes, with no filter or conversion.
type snapshot map[string]string

func (r repo) snapshot(entries []entry) (snapshot, error) {
	files := snapshot{}
	for _, e := range entries {
		sum, err := digest(r.dir + "/" + e.path)
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
			continue
		}
		if err != nil {
			return nil, err
		}
		files[e.path] = sum
	}
	return files, nil
}

func digest(path string) (string, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return "", err
	}
	sum := crc32.NewIEEE()
	switch {
	case info.Mode().IsRegular():
		err = copyFile(sum, path)
	case info.Mode().Type() == fs.ModeSymlink:
		err = copyLink(sum, path)
	default:
		return info.Mode().Type().String(), nil
	}
	const ownerMayRun = 0o100 // the one permission that git records
	return fmt.Sprintf("%s:%d:%x", info.Mode()&(fs.ModeType|ownerMayRun), info.Size(), sum.Sum32()), err
}

func copyFile(w io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(w, file)
	return err
}

func copyLink(w io.Writer, path string) error {
	target, err := os.Readlink(path)
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, target)
	return err
}

func (r repo) saveBaseline() error {
	entries, err := r.entries()
	if err != nil {
		return err
	}
	files, err := r.snapshot(entries)
	if err != nil {
		return err
	}
	gitDir, err := r.gitDir()
	if err != nil {
		return err
	}
	var records []string
	for path, sum := range files {
		records = append(records, sum+" "+path)
	}
	return os.WriteFile(gitDir+baselineFile, []byte(joinRecords(records)), 0o600)
}

// loadBaseline is empty for a checkout that has none, in which every file then counts as new.
func loadBaseline(gitDir string) (snapshot, error) {
	text, err := os.ReadFile(gitDir + baselineFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	files := snapshot{}
	for _, record := range splitRecords(string(text)) {
		sum, path, _ := strings.Cut(record, " ")
		files[path] = sum
	}
	return files, nil
}
