package task

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"

	"tasks/taskfs/textutil"
)

// TurnStatus is a worker's own verdict on its turn.
type TurnStatus string

// The verdicts that count. A result with any other is ignored.
const (
	TurnSucceeded TurnStatus = "succeeded"
	TurnFailed    TurnStatus = "failed"
	TurnCanceled  TurnStatus = "canceled"
)

// Report is a worker's turn.result, less its output, which becomes the answer.
type Report struct {
	Status       TurnStatus        `json:"status,omitempty"`
	Summary      string            `json:"summary,omitempty"`
	Structured   json.RawMessage   `json:"structured,omitempty"`
	Artifacts    []json.RawMessage `json:"artifacts,omitempty"`
	ChangedFiles []string          `json:"changed_files,omitempty"`
	Usage        json.RawMessage   `json:"usage,omitempty"`
	Error        Failure           `json:"error,omitzero"`
}

// Merge returns the report with every field that a later one sets replaced.
func (r Report) Merge(later Report) Report {
	if later.Status != "" {
		r.Status = later.Status
		r.Error = later.Error
	}
	r.Summary = cmp.Or(later.Summary, r.Summary)
	r.Structured = firstNonEmpty(later.Structured, r.Structured)
	r.Usage = firstNonEmpty(later.Usage, r.Usage)
	r.Artifacts = firstNonEmpty(later.Artifacts, r.Artifacts)
	r.ChangedFiles = firstNonEmpty(later.ChangedFiles, r.ChangedFiles)
	return r
}

func firstNonEmpty[S ~[]E, E any](first, second S) S {
	if len(first) > 0 {
		return first
	}
	return second
}

// Progress is a worker's latest turn.progress.
type Progress struct {
	Message string   `json:"message,omitempty"`
	Done    *float64 `json:"done,omitempty"`
	Total   *float64 `json:"total,omitempty"`
}

func (u *WorkerUpdate) addResult(event Event) {
	// A malformed result has no status, and is ignored below.
	result, _ := DecodePayload[struct {
		Report
		Output       *string
		Artifacts    json.RawMessage `json:"artifacts"`
		ChangedFiles json.RawMessage `json:"changed_files"`
	}](event.Payload)
	if s := result.Status; s != TurnSucceeded && s != TurnFailed && s != TurnCanceled {
		return
	}
	if plain, _ := DecodePayload[struct{ Error string }](event.Payload); plain.Error != "" {
		result.Error.Message = plain.Error
	}
	result.Summary = textutil.Clip(result.Summary, PreviewBytes)
	result.Structured, result.Usage = unlessNull(result.Structured), unlessNull(result.Usage)
	result.Report.Artifacts = decodeList[json.RawMessage](result.Artifacts)
	result.Report.ChangedFiles = decodeList[string](result.ChangedFiles)
	u.Report = &result.Report
	if result.Output != nil && *result.Output != "" {
		u.SetAnswer(*result.Output)
	}
}

func unlessNull(value json.RawMessage) json.RawMessage {
	if string(value) == "null" {
		return nil
	}
	return value
}

// decodeList reads only the start of a list: decoded, a million tiny items take many times
// the room of their JSON. It skips items of the wrong type.
func decodeList[T any](data json.RawMessage) (list []T) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	if opening, _ := decoder.Token(); opening != json.Delim('[') {
		return nil
	}
	for read := 0; read < MaxEventItems && decoder.More(); read++ {
		var item T
		if decoder.Decode(&item) == nil {
			list = append(list, item)
		}
	}
	return list
}

// DecodePayload reads the payload of an event. It skips fields of the wrong type: one must not
// cost a worker the rest.
func DecodePayload[T any](data json.RawMessage) (payload T, ok bool) {
	err := json.Unmarshal(data, &payload)
	mismatch, _ := errors.AsType[*json.UnmarshalTypeError](err)
	return payload, err == nil || mismatch != nil && mismatch.Field != ""
}

// ReportLimit bounds the worker's events, and again its answer, on disk.
func (r *Record) ReportLimit() int64 {
	const least, most = 64 << 10, 32 << 20
	limit := uint64(most)
	if r.MaxOutput != 0 {
		limit = min(max(uint64(r.MaxOutput), least), most)
	}
	// Its supervisor may write no larger file than its submitter could, and has the outcome to add.
	fileSize, _ := r.Caller.Limits.Rlimit("fsize")
	return int64(min(limit, fileSize/2))
}
