package mock

import (
	"encoding/json"
	"net/http"

	"github.com/tidwall/gjson"
)

// gemini is the generateContent API.
type gemini struct{}

func (gemini) parse(body gjson.Result) (r request) {
	for _, name := range body.Get("tools.#.functionDeclarations.#.name|@flatten").Array() {
		r.tools = append(r.tools, tool{name: name.Str})
	}
	for _, message := range body.Get("contents").Array() {
		role := "user"
		if message.Get("role").Str == "model" {
			role = "assistant"
		}
		for _, part := range message.Get("parts").Array() {
			switch {
			case part.Get("functionCall").Exists():
				r.add("call", part.Get("functionCall.name").Str+" "+part.Get("functionCall.args").Raw)
			case part.Get("functionResponse").Exists():
				r.add("result", part.Get("functionResponse.response").Raw)
			case part.Get("inlineData").Exists():
				r.add(role, "<"+part.Get("inlineData.mimeType").Str+">")
			default:
				r.add(role, part.Get("text").Str)
			}
		}
	}
	return r
}

func (gemini) toolCall(r request, s step) call {
	switch s.verb {
	case "run":
		return newCall("run_shell_command", object{"command": s.argument})
	case "write":
		return newCall("write_file", object{"file_path": s.argument, "content": "hello\n"})
	case "read":
		return newCall("read_file", object{"file_path": s.argument})
	}
	return r.namedCall(s)
}

func (gemini) refuse(w *response, why string) {
	code, status, message := http.StatusBadRequest, "INVALID_ARGUMENT", "The input token count (1200000) exceeds the maximum number of tokens allowed (1048576)."
	switch why {
	case "401":
		code, status, message = http.StatusUnauthorized, "UNAUTHENTICATED", "API key not valid. Please pass a valid API key."
	case "429":
		code, status, message = http.StatusTooManyRequests, "RESOURCE_EXHAUSTED", "Resource has been exhausted (e.g. check quota)."
	}
	w.json(code, object{"error": object{"code": code, "status": status, "message": message}})
}

func (gemini) send(w *response, r reply) {
	r.speak(func(text string) { w.event(object{"candidates": []object{candidate(object{"text": text})}}) })
	last := object{"text": ""}
	if r.call != nil {
		last = object{
			"functionCall":     object{"name": r.call.name, "args": json.RawMessage(r.call.arguments)},
			"thoughtSignature": "bW9jaw==",
		}
	}
	w.event(lastChunk(last, InputTokens, OutputTokens))
}

// advise answers, for no tokens, what gemini asks on the side: which model to use, and who speaks next.
func (gemini) advise(w *response) {
	advice := object{
		"complexity_reasoning": "simple", "complexity_score": 1,
		"reasoning": "simple", "model_choice": "flash", "next_speaker": "user",
	}
	w.json(http.StatusOK, lastChunk(object{"text": encode(advice)}, 0, 0))
}

func candidate(part object) object {
	return object{"content": object{"role": "model", "parts": []object{part}}}
}

func lastChunk(part object, input, output int) object {
	last := candidate(part)
	last["finishReason"] = "STOP"
	return object{
		"candidates":    []object{last},
		"usageMetadata": object{"promptTokenCount": input, "candidatesTokenCount": output, "totalTokenCount": input + output},
	}
}
