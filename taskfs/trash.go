package taskfs

import (
	"tasks/taskfs/disk"
	"tasks/taskfs/parallel"
)

// Trash is what was in tmp/ at one moment: discarded tasks, and spools that may be abandoned.
type Trash []string

// Trash lists it under the lock, when every spool that is in use has been flocked.
func (r *Root) Trash() (trash Trash, err error) {
	err = r.Ownership().locked(func(survey) error {
		names, err := disk.ReadNames(r.abs(tmpDir))
		for _, name := range names {
			trash = append(trash, r.abs(tmpDir+"/"+name))
		}
		return err
	})
	return trash, err
}

// Empty frees its space. It takes no lock.
func (t Trash) Empty() error {
	return parallel.Each(len(t), parallel.RemovalWorkers, func(i int) error {
		path := t[i]
		if disk.IsLocked(path) {
			return nil
		}
		return disk.Remove(path)
	})
}

// Sweep empties the trash.
func (r *Root) Sweep() error {
	trash, err := r.Trash()
	if err != nil {
		return err
	}
	return trash.Empty()
}
