package agent

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"tasks/taskfs/task"
)

// hearInPieces is all that a stream says, as JSON, when it arrives so many bytes at a time.
func hearInPieces(t *testing.T, a *task.Agent, output []byte, piece int) string {
	stream := NewStream(a)
	var all task.WorkerUpdate
	take := func(update task.WorkerUpdate) { all.Merge(&update) }
	for part := range slices.Chunk(output, piece) {
		take(stream.Feed(part))
	}
	take(stream.Flush())
	// The id is passed to the agent as an argument.
	if strings.HasPrefix(all.Conversation, "-") || strings.ContainsRune(all.Conversation, 0) {
		t.Fatalf("the conversation id is %q", all.Conversation)
	}
	report := stream.Report()
	all.Report, all.Answer = &report, append([]byte{}, all.Answer...)
	heard, err := json.Marshal(all)
	if err != nil {
		t.Fatalf("what it said cannot be stored: %v", err)
	}
	return string(heard)
}

// FuzzStream checks that what an agent says does not depend on how the pipe cuts it up.
func FuzzStream(f *testing.F) {
	for _, seed := range []string{
		`{"version":1,"type":"message.delta","payload":{"text":"a"}}` + "\nnoise\n" + `{"version":1,"type":"turn.result","payload":{"status":"succeeded","output":"b"}}`,
		`{"type":"assistant","session_id":"s","message":{"content":[{"type":"text","text":"hi"}]}}` + "\n" + `{"type":"result","result":"hi","usage":{"n":1},"total_cost_usd":0.5}`,
		`{"type":"result","is_error":true,"result":"Prompt is too long"}` + "\r\n",
		`{"type":"thread.started","thread_id":"t"}` + "\n" + `{"type":"item.completed","item":{"type":"agent_message","text":"x"}}` + "\n" + `{"type":"turn.failed","error":{"message":"m"}}`,
		`{"type":"init","session_id":"-r"}` + "\n" + `{"type":"message","role":"assistant","content":"é"}` + "\n" + `{"type":"result","stats":[1]}`,
		`{"type":"init","session_id":"a\u0000b"}`,
		`{"type":"result","usage":{"input_tokens":1e999,"output_tokens":-1},"total_cost_usd":1e999,"permission_denials":[1,{"tool_use_id":[]}]}`,
		`{"type":"tool_use","tool_id":"1","parameters":{"path":"p"}}` + "\n" + `{"type":"tool_result","tool_id":"1","error":{"type":"policy_violation"}}`,
	} {
		f.Add([]byte(seed), uint8(0))
	}
	agents := []*task.Agent{{Name: task.EnvelopeAgent}}
	for name, profile := range profiles(task.Config{}) {
		agents = append(agents, &task.Agent{Name: name, Profile: &profile})
	}
	f.Fuzz(func(t *testing.T, output []byte, piece uint8) {
		for _, a := range agents {
			if whole, pieced := hearInPieces(t, a, output, len(output)+1), hearInPieces(t, a, output, int(piece)+1); whole != pieced {
				t.Fatalf("%s says\n%s\nwhole, and in pieces\n%s", a.Name, whole, pieced)
			}
		}
	})
}
