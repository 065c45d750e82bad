package mock

import (
	"net/http"

	"github.com/tidwall/gjson"
)

// anthropic is the Messages API, which claude and opencode use.
type anthropic struct{}

func (anthropic) parse(body gjson.Result) request {
	r := request{model: body.Get("model").Str}
	for _, name := range body.Get("tools.#.name").Array() {
		r.tools = append(r.tools, tool{name: name.Str})
	}
	for _, message := range body.Get("messages").Array() {
		role := message.Get("role").Str
		for _, block := range message.Get("content").Array() {
			switch kind := block.Get("type").Str; kind {
			case "": // the content is a string
				r.add(role, block.Str)
			case "text":
				r.add(role, block.Get("text").Str)
			case "tool_use":
				r.add("call", block.Get("name").Str+" "+block.Get("input").Raw)
			case "tool_result":
				r.add("result", textOf(block.Get("content")))
			default:
				r.add(role, "<"+kind+">")
			}
		}
	}
	return r
}

func (anthropic) toolCall(r request, s step) call {
	shell, write, read, path := "Bash", "Write", "Read", "file_path"
	if r.offers("read") { // opencode's names
		shell, write, read, path = "bash", "write", "read", "filePath"
	}
	switch s.verb {
	case "run":
		return newCall(shell, object{"command": s.argument, "description": "Run it"})
	case "write":
		return newCall(write, object{path: s.argument, "content": "hello\n"})
	case "read":
		return newCall(read, object{path: s.argument})
	}
	return r.namedCall(s)
}

func (anthropic) refuse(w *response, why string) {
	status, kind, message := http.StatusBadRequest, "invalid_request_error", "prompt is too long: 215000 tokens > 200000 maximum"
	switch why {
	case "401":
		status, kind, message = http.StatusUnauthorized, "authentication_error", "invalid x-api-key"
	case "429":
		status, kind, message = http.StatusTooManyRequests, "rate_limit_error", "This request would exceed your rate limit."
	}
	w.json(status, object{"type": "error", "error": object{"type": kind, "message": message}})
}

func (anthropic) send(w *response, r reply) {
	w.event(object{"type": "message_start", "message": object{
		"id": newID("msg"), "type": "message", "role": "assistant", "model": r.model, "content": []object{},
		"usage": object{"input_tokens": InputTokens, "output_tokens": 1},
	}})
	index := 0
	delta := func(delta object) { w.event(object{"type": "content_block_delta", "index": index, "delta": delta}) }
	block := func(start object, fill func()) {
		w.event(object{"type": "content_block_start", "index": index, "content_block": start})
		fill()
		w.event(object{"type": "content_block_stop", "index": index})
		index++
	}
	if r.speech != nil {
		block(object{"type": "text", "text": ""}, func() {
			r.speak(func(text string) { delta(object{"type": "text_delta", "text": text}) })
		})
	}
	reason := "end_turn"
	if r.call != nil {
		reason = "tool_use"
		block(object{"type": "tool_use", "id": newID("toolu"), "name": r.call.name, "input": object{}}, func() {
			delta(object{"type": "input_json_delta", "partial_json": r.call.arguments})
		})
	}
	w.event(object{"type": "message_delta", "delta": object{"stop_reason": reason}, "usage": object{"output_tokens": OutputTokens}})
	w.event(object{"type": "message_stop"})
}
