package mcp

import (
	"tasks/exec"
	"tasks/exec/request"
)

// submit starts one task, for task_run and task_resume.
func (s Server) submit(c *call, req *request.Request) (*exec.Admission, error) {
	if req.BindPID == 0 {
		req.BindPID = s.BindPID
	}
	submission, err := c.m.Submit([]*request.Request{req}, exec.Intent{})
	if err != nil {
		return nil, inToolTerms(err)
	}
	c.m.Refresh(submission)
	return &submission.Admissions[0], nil
}
