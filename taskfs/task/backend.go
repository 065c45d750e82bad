package task

// This file lists the back ends as records and queues store them: each has a key of its
// own. Package exec/backend/registry lists their code.

// Placement says which back end runs a queue's tasks. The zero value is this machine.
type Placement struct {
	Slurm *BackendOptions `json:"slurm,omitempty"`
}

// JobRef is a task's job under the key of its back end, as --json prints it.
type JobRef struct {
	Slurm *Job `json:"slurm,omitempty"`
}

// Backend returns the name of the back end and its options, or "" for this machine.
func (p Placement) Backend() (name string, options []string) {
	if p.Slurm != nil {
		return "slurm", p.Slurm.Options
	}
	return "", nil
}

// Ref files a job under the placement's back end.
func (p Placement) Ref(job *Job) JobRef {
	if p.Slurm != nil {
		return JobRef{Slurm: job}
	}
	return JobRef{}
}

// BackendOptions is the arguments that a queue gives its back end.
type BackendOptions struct {
	Options []string `json:"options"`
}

// Job is what a back end made of a task's latest attempt.
type Job struct {
	ID   string `json:"job_id"`
	Node string `json:"node,omitempty"` // empty until it starts
}
