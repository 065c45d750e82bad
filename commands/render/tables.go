package render

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"tasks/exec"
	"tasks/exec/backend/registry"
)

// Queues writes the table of queue ls.
func Queues(w io.Writer, s Screen, queues []exec.Queue) {
	var rows [][]cell
	for _, q := range queues {
		state := cell{text: "open"}
		if q.Paused {
			state = cell{"paused", yellow}
		}
		rows = append(rows, []cell{
			{text: q.Name}, {text: fmt.Sprintf("%d/%d", q.SlotsUsed, q.Slots)}, {text: strconv.Itoa(q.Running)}, {text: strconv.Itoa(q.Queued)},
			state, {text: strings.Join(q.SlotEnv, ", ")}, {text: registry.Describe(q.Placement)},
		})
	}
	columns := []column{
		{title: "QUEUE", minWidth: 12}, {title: "SLOTS"}, {title: "RUNNING"}, {title: "QUEUED"},
		{title: "STATE"}, {title: "SLOT ENV", minWidth: 8, optional: true}, {title: "RUNS WITH", minWidth: 9, optional: true},
	}
	s.table(w, columns, rows)
}

// Leases writes the table of lease ls.
func Leases(w io.Writer, s Screen, leases []exec.Lease, now time.Time) {
	var rows [][]cell
	for _, l := range leases {
		rows = append(rows, cells(l.Name, l.ID, l.Owner, relative(l.Since, now), relativeOr(l.ExpiresAt, now, "")))
	}
	s.table(w, []column{{title: "LEASE", minWidth: 12}, {title: "TASK"}, {title: "OWNER", minWidth: 8}, {title: "TAKEN"}, {title: "LAPSES", optional: true}}, rows)
}

// Messages writes the table of msg --list.
func Messages(w io.Writer, s Screen, messages []exec.Message, now time.Time) {
	var rows [][]cell
	for _, m := range messages {
		text := cell{text: m.Text}
		if m.EOF {
			text = cell{"(end of input)", dim}
		}
		row := cells(strconv.Itoa(m.Seq), relative(m.SentAt, now), relativeOr(m.DeliveredAt, now, "undelivered"))
		rows = append(rows, append(row, text))
	}
	s.table(w, []column{{title: "SEQ"}, {title: "SENT"}, {title: "DELIVERED"}, {title: "TEXT", minWidth: 8}}, rows)
}
