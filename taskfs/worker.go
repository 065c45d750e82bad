package taskfs

import (
	"bytes"
	"time"
	"unicode/utf8"

	"tasks/taskfs/disk"
	"tasks/taskfs/journal"
	"tasks/taskfs/task"
	"tasks/taskfs/tasklog"
)

// WorkerTx is what a transaction does to what workers have said: their events, reports and answers.
type WorkerTx struct{ tx *Tx }

// Worker returns that of the transaction.
func (tx *Tx) Worker() WorkerTx { return WorkerTx{tx} }

// Apply is ApplyAll for one update that is made now.
func (w WorkerTx) Apply(record *task.Record, update *task.WorkerUpdate, now time.Time) error {
	return w.ApplyAll(record, task.Said{{At: now, WorkerUpdate: *update}}, now)
}

// ApplyAll stores what a worker has said, and what its outbox holds. Call it once in a transaction.
// Past the task's limit events are counted and dropped, but still take effect.
func (w WorkerTx) ApplyAll(record *task.Record, said task.Said, now time.Time) error {
	noted, err := w.tx.takeNotes(record.Key())
	if err != nil {
		return err
	}
	if err := w.tx.Inbox().deliverNoted(record, noted); err != nil {
		return err
	}
	return w.apply(record, noted.said().With(said).Sum(), now)
}

// DropOutbox counts as dropped the events that an outbox still holds at the end of an attempt.
func (w WorkerTx) DropOutbox(record *task.Record) {
	noted, _ := w.tx.takeNotes(record.Key()) // an outcome must not wait on what cannot be read
	record.Worker.DroppedEvents += len(noted.said())
}

func (w WorkerTx) apply(record *task.Record, update *task.WorkerUpdate, now time.Time) error {
	log, err := w.tx.Events().open(record)
	if err != nil {
		return err
	}
	for _, event := range task.JoinPieces(update.Events) {
		if log.size+int64(len(log.added)) >= record.ReportLimit() {
			record.Worker.DroppedEvents++
		} else if err := log.add(record, event, now); err != nil {
			return err
		}
	}
	record.Worker.Apply(update, now)
	w.shareTotals(record, update)
	w.tx.Save(record)
	if update.Report != nil {
		if err := putJSON(w.tx, taskFile(record.Key(), reportFile), update.Report); err != nil {
			return err
		}
	}
	return w.extendAnswer(record, update)
}

// shareTotals keeps a conversation's running totals with the task that holds the chain's scratch
// directory. A resume may name any task of the chain, and must count from the latest.
func (w WorkerTx) shareTotals(record *task.Record, update *task.WorkerUpdate) {
	if record.Home == "" || update.Totals == (task.Spend{}) {
		return
	}
	home, err := w.tx.Load(record.HomeKey())
	if err != nil { // a resume then counts from the task that it names
		return
	}
	home.Worker.Totals = record.Worker.Totals
	w.tx.Save(home)
}

// extendAnswer keeps the answer as a log of one segment. A new answer starts where
// the old one ended, so that a reader's cursor never skips the start of it.
func (w WorkerTx) extendAnswer(record *task.Record, update *task.WorkerUpdate) error {
	if len(update.Answer) == 0 && !update.NewAnswer {
		return nil
	}
	log, err := w.tx.root.Dir(record.Key()).Logs().Answer()
	if err != nil {
		return err
	}
	path := func(start int64) string { return taskFile(record.Key(), tasklog.AnswerFile(start)) }
	size := log.End - log.Start
	more := update.Answer
	if update.NewAnswer && size > 0 {
		old, err := disk.ReadFile(w.tx.root.abs(path(log.Start)))
		if err != nil {
			return err
		}
		if !bytes.HasPrefix(more, old) {
			w.tx.files.put(path(log.End), more)
			w.tx.files.add(journal.Remove, path(log.Start))
			return nil
		}
		more = more[len(old):] // the whole text repeats the pieces that came before it
	}
	if !update.NewAnswer {
		more = fill(more, record.ReportLimit()-size)
	}
	if len(more) > 0 {
		w.tx.files = append(w.tx.files, journal.Write(path(log.Start), size, more))
	}
	return nil
}

// fill is as much of text as takes up the room, and the rest of the character that it ends in.
// One update may hold many deltas.
func fill(text []byte, room int64) []byte {
	end := int(min(max(room, 0), int64(len(text))))
	for end > 0 && end < len(text) && !utf8.RuneStart(text[end]) {
		end++
	}
	return text[:end]
}

// ForgetAttempt keeps what a worker said in one attempt from deciding the next.
func (w WorkerTx) ForgetAttempt(record *task.Record) error {
	w.tx.files.add(journal.Remove, taskFile(record.Key(), reportFile))
	return w.extendAnswer(record, &task.WorkerUpdate{NewAnswer: true})
}
