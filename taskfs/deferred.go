package taskfs

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tasks/taskfs/disk"
	"tasks/taskfs/journal"
	"tasks/taskfs/task"
)

// A stop of very many queued tasks is deferred: one transaction writes their Seqs to stops.json,
// and later ones settle them. Until then every transaction loads such a task with its request, as
// if a fallback marker held it, and Runnable passes over it.

// StopRequest is a task, and the request that it is to carry. Many may share one Stop.
type StopRequest struct {
	Ref
	Stop *task.Stop
}

// storedStop is an element of stops.json.
type storedStop struct {
	task.Stop
	Seqs string `json:"seqs"` // such as "1-500 502-502"
}

// span is the tasks from one Seq to another, which share a request.
type span struct {
	first, last int64
	stop        *task.Stop
}

// deferredStops is stops.json: spans in order, of which none overlap.
type deferredStops []span

func readDeferredStops(r *Root) (deferredStops, error) {
	var file []storedStop
	if _, err := readJSON(r.abs(stopsFile), &file); err != nil {
		return nil, err
	}
	var spans deferredStops
	for i := range file {
		if !file[i].Origin.Known() {
			return nil, damaged(r.abs(stopsFile), errors.New("it has an unknown origin"))
		}
		for text := range strings.FieldsSeq(file[i].Seqs) {
			first, last, _ := strings.Cut(text, "-")
			s := span{number(first), number(last), &file[i].Stop}
			if s.first < 1 || s.last < s.first {
				return nil, damaged(r.abs(stopsFile), fmt.Errorf("%q is no range", text))
			}
			spans = append(spans, s)
		}
	}
	return spans.joined(), nil
}

// joined sorts the spans, and makes one of any that follow each other and share a request.
func (d deferredStops) joined() (joined deferredStops) {
	slices.SortFunc(d, func(a, b span) int { return cmp.Compare(a.first, b.first) })
	for _, s := range d {
		if n := len(joined); n > 0 && joined[n-1].stop == s.stop && joined[n-1].last+1 == s.first {
			joined[n-1].last = s.last
		} else {
			joined = append(joined, s)
		}
	}
	return joined
}

func (d deferredStops) stored() (file []storedStop) {
	var stops []*task.Stop
	ranges := map[*task.Stop][]string{}
	for _, s := range d {
		if ranges[s.stop] == nil {
			stops = append(stops, s.stop)
		}
		ranges[s.stop] = append(ranges[s.stop], strconv.FormatInt(s.first, 10)+"-"+strconv.FormatInt(s.last, 10))
	}
	for _, stop := range stops {
		file = append(file, storedStop{*stop, strings.Join(ranges[stop], " ")})
	}
	return file
}

// covering returns the request of the tasks from one Seq to another, if one span has them all.
func (d deferredStops) covering(first, last int64) *task.Stop {
	i, _ := slices.BinarySearchFunc(d, last, func(s span, seq int64) int { return cmp.Compare(s.last, seq) })
	if i == len(d) || d[i].first > first {
		return nil
	}
	return d[i].stop
}

// lastSeq is the highest that is covered, or 0.
func (d deferredStops) lastSeq() int64 {
	if len(d) == 0 {
		return 0
	}
	return d[len(d)-1].last
}

// deferredStops reads stops.json once. An error is kept for Err, and so fails a transaction.
func (v *View) deferredStops() deferredStops {
	if v.stops == nil {
		stops, err := readDeferredStops(v.root)
		v.stops = &stops
		v.stopsErr = err
	}
	return *v.stops
}

// StopIsDeferred reports whether a task has been stopped, and someone is to settle it, or has.
func (v *View) StopIsDeferred(ref Ref) bool {
	return v.deferredStops().covering(ref.Seq, ref.Seq) != nil
}

// Deferred lists the queued tasks whose stop is deferred.
func (v *View) Deferred() (refs []Ref) {
	for _, owner := range v.Owners() {
		for ref := range v.Oldest(WithStatus(owner, task.Queued)) {
			if v.StopIsDeferred(ref) {
				refs = append(refs, ref)
			}
		}
	}
	return refs
}

// applyDeferredStop gives a queued task its request, unless a marker has given it an earlier one.
func (v *View) applyDeferredStop(record *task.Record) {
	if record.Status != task.Queued {
		return
	}
	deferred := v.deferredStops().covering(record.Seq, record.Seq)
	if deferred != nil && (record.Stop == nil || record.Stop.Unstored && deferred.RequestedAt.Before(record.Stop.RequestedAt)) {
		record.Stop = new(*deferred)
		record.Stop.Unstored = true
	}
}

// DeferStops stops tasks without reading them. None may be running. The caller must hold
// Root.AttendStops, and go on to settle them.
func (tx *Tx) DeferStops(requests []StopRequest) error {
	stops := slices.Clone(tx.deferredStops())
	for _, request := range requests {
		if !tx.StopIsDeferred(request.Ref) { // the first request stands
			stops = append(stops, span{request.Seq, request.Seq, request.Stop})
		}
	}
	stops = stops.joined()
	tx.stops = &stops
	tx.needsFence = true
	tx.changes.Schedule = true // what waited behind them may start
	return putJSON(tx, stopsFile, stops.stored())
}

// ForgetDeferredStops is for when all those tasks have been settled.
func (tx *Tx) ForgetDeferredStops() { tx.last.add(journal.Remove, stopsFile) }

// AttendStops tells other processes, until end is called, that this one sees to the deferred stops.
// Without that sign, they only do the work too.
func (r *Root) AttendStops() (end func()) { return share(r.abs(tasksDir)) }

// StopsAreAbandoned reports whether there are deferred stops that nobody sees to.
func (r *Root) StopsAreAbandoned() bool {
	return disk.Exists(r.abs(stopsFile)) && !isShared(r.abs(tasksDir))
}
