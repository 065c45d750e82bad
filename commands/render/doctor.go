package render

import (
	"fmt"
	"io"

	"tasks/exec"
	"tasks/taskfs/units"
)

// Findings writes what doctor found, and what it did.
func Findings(w io.Writer, d *exec.Diagnosis) {
	list := func(label string, problems []exec.Problem) {
		for _, p := range problems {
			_, _ = fmt.Fprintln(w, Clean(fmt.Sprintf("%s: %s: %s", label, p.Path, p.Message)))
		}
	}
	list("repaired", d.Repaired)
	list("problem", d.Problems)
	list("note", d.Notes)
}

// Diagnosis writes the Findings, and the verdict.
func Diagnosis(w io.Writer, d *exec.Diagnosis) {
	Findings(w, d)
	if d.Logout != "" {
		_, _ = fmt.Fprintln(w, "logout:", Clean(d.Logout))
	}
	_, _ = fmt.Fprintf(w, "size: %s\n", units.Size(d.Size))
	verdict := "every invariant holds"
	if !d.OK {
		verdict = count(len(d.Problems), "problem")
		if d.Repairable {
			verdict += "; try: tasks doctor --repair"
		}
	}
	_, _ = fmt.Fprintf(w, "%s checked: %s\n", count(d.Tasks, "task"), verdict)
}
