package commands

import (
	"bytes"
	"iter"
	"time"

	"tasks/commands/render"
	"tasks/exec"
	"tasks/taskfs/textutil"
	"tasks/taskfs/units"
)

// streams reports whether the list has no limit, and no need of all its tasks at once.
func (o *lister) streams(filter exec.Filter) bool {
	asWhole := o.field != "" || o.layout.Tree || o.layout.Timeline || o.layout.Sorted || len(o.layout.Columns) > 0
	return filter.Limit == units.Unset && !asWhole
}

// stream is printList for a list that may be too long to hold.
func (o *lister) stream(m *exec.Manager, filter exec.Filter) error {
	listing, err := m.Lists.Stream(filter)
	if err != nil {
		return err
	}
	lots := o.whileWritable(listing.Lots())
	switch {
	case o.json:
		return o.streamJSON(lots, &listing.Totals)
	case o.quiet:
		for lot := range lots {
			o.printIDs(lot)
		}
	default:
		render.LongList(o.out, o.screen(), lots, o.layout, time.Now())
		if listing.Totals.Total == 0 {
			o.note("no tasks")
		}
	}
	return nil
}

// whileWritable sends each lot on its way, and ends when the reader has gone. The error stays
// in the buffer, for exit to report.
func (o *lister) whileWritable(lots iter.Seq[[]*exec.Task]) iter.Seq[[]*exec.Task] {
	return func(yield func([]*exec.Task) bool) {
		for lot := range lots {
			if o.out.Flush() != nil || !yield(lot) {
				return
			}
		}
	}
}

// streamJSON prints the tasks into the document of a list that has none.
func (o *lister) streamJSON(lots iter.Seq[[]*exec.Task], totals *exec.List) error {
	const opening = `{"tasks":[`
	o.printJSON([]byte(opening))
	var separator []byte
	for lot := range lots {
		if len(lot) == 0 {
			continue
		}
		array, err := textutil.JSON(lot)
		if err != nil {
			return err
		}
		o.printJSON(separator)
		o.printJSON(array[1 : len(array)-1])
		separator = []byte(",")
	}
	document, err := textutil.JSONLine(totals)
	if err != nil {
		return err
	}
	o.printJSON(bytes.TrimPrefix(document, []byte(opening)))
	return nil
}
