package mock

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

// openAI is the Responses API, which codex uses.
type openAI struct{}

// codeTool runs JavaScript. With some models it is how codex offers its other tools.
const codeTool = "exec"

func (openAI) parse(body gjson.Result) request {
	r := request{model: body.Get("model").Str, tools: openAITools(body.Get("tools"), "")}
	for _, item := range body.Get("input").Array() {
		r.tools = append(r.tools, openAITools(item.Get("tools"), "")...)
		switch kind := item.Get("type").Str; {
		case strings.HasSuffix(kind, "_output"):
			r.add("result", textOf(item.Get("output")))
		case strings.HasSuffix(kind, "_call"):
			r.add("call", item.Get("name").Str+" "+item.Get("arguments").String()+item.Get("input").String())
		case item.Get("content").Exists():
			r.add(item.Get("role").Str, textOf(item.Get("content")))
		}
	}
	return r
}

func openAITools(list gjson.Result, namespace string) (tools []tool) {
	for _, t := range list.Array() {
		if name := t.Get("name").Str; t.Get("type").Str == "namespace" {
			tools = append(tools, openAITools(t.Get("tools"), name)...)
		} else if name != "" {
			tools = append(tools, tool{name, namespace})
		}
	}
	return tools
}

func (openAI) toolCall(r request, s step) call {
	shell := func(command string) call {
		return newCall("exec_command", object{"cmd": command, "yield_time_ms": 30_000})
	}
	var c call
	switch s.verb {
	case "run":
		c = shell(s.argument)
	case "read":
		c = shell("cat " + s.argument)
	case "write":
		patch := "*** Begin Patch\n*** Add File: " + s.argument + "\n+hello\n*** End Patch"
		c = call{tool{name: "apply_patch"}, encode(patch)}
		if !r.offers(codeTool) {
			c = shell("apply_patch <<'END'\n" + patch + "\nEND")
		}
	default:
		c = r.namedCall(s)
	}
	if r.offers(c.name) || !r.offers(codeTool) {
		return c
	}
	const program = `// @exec: {"yield_time_ms": 120000}
const tool = ALL_TOOLS.find(tool => tool.name.endsWith(%s));
text(await tools[tool.name](%s));`
	runner := r.find(codeTool)
	return call{runner, fmt.Sprintf(program, encode(c.name), c.arguments)}
}

func (openAI) refuse(w *response, why string) {
	problem := func(code, message string) object {
		return object{"type": "invalid_request_error", "code": code, "message": message}
	}
	switch why {
	case "401":
		w.json(http.StatusUnauthorized, object{"error": problem("invalid_api_key", "Incorrect API key provided.")})
	case "429":
		w.json(http.StatusTooManyRequests, object{"error": problem("rate_limit_exceeded", "Rate limit reached.")})
	default:
		w.event(object{"type": "response.failed", "response": object{
			"id": newID("resp"), "status": "failed",
			"error": problem("context_length_exceeded", "Your input exceeds the context window of this model."),
		}})
	}
}

func (openAI) send(w *response, r reply) {
	id := newID("resp")
	w.event(object{"type": "response.created", "response": object{"id": id}})
	if r.speech != nil {
		message := object{"type": "message", "role": "assistant", "id": newID("msg"), "content": []object{}}
		w.event(object{"type": "response.output_item.added", "item": message})
		whole := r.speak(func(text string) {
			w.event(object{"type": "response.output_text.delta", "item_id": message["id"], "delta": text})
		})
		message["content"] = []object{{"type": "output_text", "text": whole}}
		w.event(object{"type": "response.output_item.done", "item": message})
	}
	if r.call != nil {
		w.event(object{"type": "response.output_item.done", "item": openAICall(*r.call)})
	}
	w.event(object{"type": "response.completed", "response": object{"id": id, "usage": object{
		"input_tokens": InputTokens, "output_tokens": OutputTokens, "total_tokens": InputTokens + OutputTokens,
	}}})
}

func openAICall(c call) object {
	item := object{"call_id": newID("call"), "name": c.name}
	if c.namespace != "" {
		item["namespace"] = c.namespace
	}
	if c.name == codeTool {
		item["type"] = "custom_tool_call"
		item["input"] = c.arguments
	} else {
		item["type"] = "function_call"
		item["arguments"] = c.arguments
	}
	return item
}
