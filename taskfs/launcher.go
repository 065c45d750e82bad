package taskfs

import (
	"tasks/taskfs/disk"
	"tasks/taskfs/ipc"
	"tasks/taskfs/journal"
)

// A launcher watches the times and processes that queued tasks wait on. Each has a FIFO,
// under a name that its caller chooses, and is alive while that FIFO has a reader.

func launcherFile(name string) string { return launchersDir + "/" + name }

// HasLauncher reports whether the launcher of that name is alive.
func (r *Root) HasLauncher(name string) bool { return ipc.HasReader(r.abs(launcherFile(name))) }

// WakeLaunchers makes every launcher read the index again, once the transaction commits.
func (tx *Tx) WakeLaunchers() {
	names, _ := disk.ReadNames(tx.root.abs(launchersDir)) // a stop or an outcome must be stored regardless
	for _, name := range names {
		tx.last.add(journal.Wake, launcherFile(name))
	}
}

// TakeLauncherFIFO returns the FIFO to pass to a new launcher, or nil if one of that name
// is alive.
func (tx *Tx) TakeLauncherFIFO(name string) (*ipc.LauncherFIFO, error) {
	if tx.root.HasLauncher(name) {
		return nil, nil
	}
	var fifo *ipc.LauncherFIFO
	err := tx.root.tree.InDir(launcherFile(name), func(path string) (err error) {
		fifo, err = ipc.NewLauncherFIFO(path)
		return err
	})
	if err != nil {
		return nil, err
	}
	tx.onAbort = append(tx.onAbort, fifo.Close)
	return fifo, nil
}

// ReleaseLauncherFIFO retires a launcher. Call it in the transaction that found nothing to
// watch, so that the next task to need a launcher gets a new one.
func (tx *Tx) ReleaseLauncherFIFO(name string) { tx.files.add(journal.Remove, launcherFile(name)) }
