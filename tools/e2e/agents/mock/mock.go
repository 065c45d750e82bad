// Package mock is a scripted model behind three APIs: Anthropic's Messages, OpenAI's Responses
// and Gemini's generateContent.
//
// It has no state. The script is in the newest user message that holds steps:
//
//	[[say TEXT]]        say this
//	[[stream]]          say "word1 word2 …", ten a second, until the file Release exists
//	[[run COMMAND]]     call the agent's shell tool
//	[[write PATH]]      call its tool for editing, to create a file that holds "hello"
//	[[read PATH]]       call its tool for reading
//	[[call TOOL JSON]]  call the tool whose name ends in TOOL
//	[[fail WHY]]        refuse the request: overflow, 401 or 429
//
// A reply goes up to and including the next call, and the calls since that message say which
// reply is due. Past the script's end it says "Done". Each reply uses InputTokens and OutputTokens.
package mock

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"
)

// What each reply is said to use.
const (
	InputTokens  = 100
	OutputTokens = 20
)

// Model serves all three APIs.
type Model struct {
	Log     io.Writer // gets each request that offers tools, and then a blank line
	Release string

	mutex sync.Mutex
}

// api is one vendor's wire format.
type api interface {
	parse(body gjson.Result) request
	// toolCall turns a step into a call of one of the tools that the agent offers.
	toolCall(r request, s step) call
	refuse(w *response, why string)
	send(w *response, r reply)
}

// object is JSON to send.
type object = map[string]any

func (m *Model) ServeHTTP(writer http.ResponseWriter, r *http.Request) {
	w := &response{ResponseWriter: writer}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // the agent was stopped
	}
	switch path := r.URL.Path; {
	case strings.HasSuffix(path, "/messages"):
		m.answer(w, anthropic{}, body)
	case strings.HasSuffix(path, "/responses"):
		m.answer(w, openAI{}, body)
	case strings.HasSuffix(path, ":streamGenerateContent"):
		m.answer(w, gemini{}, body)
	case strings.HasSuffix(path, ":generateContent"):
		gemini{}.advise(w)
	case strings.HasSuffix(path, "/count_tokens"), strings.HasSuffix(path, ":countTokens"):
		w.json(http.StatusOK, object{"input_tokens": InputTokens, "totalTokens": InputTokens})
	default:
		w.json(http.StatusNotFound, object{})
	}
}

func (m *Model) answer(w *response, vendor api, body []byte) {
	request := vendor.parse(gjson.ParseBytes(body))
	next := reply{model: request.model}
	steps := []step{{"say", "Aside"}} // a request with no tools is a chore, such as finding a title
	if len(request.tools) > 0 {
		m.record(request)
		steps = request.dueSteps()
	}
	for _, s := range steps {
		switch s.verb {
		case "fail":
			vendor.refuse(w, s.argument)
			return
		case "say", "stream":
			next.speech = append(next.speech, s)
		default:
			next.call = new(vendor.toolCall(request, s))
		}
	}
	next.released = func() bool { return w.broken || m.released() }
	vendor.send(w, next)
}

func (m *Model) released() bool {
	_, err := os.Stat(m.Release)
	return err == nil
}

func (m *Model) record(r request) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if _, err := fmt.Fprintln(m.Log, r); err != nil {
		log.Print(err)
	}
}

// reply is what the model says, and the call that it then makes.
type reply struct {
	model    string
	speech   []step
	call     *call
	released func() bool
}

type call struct {
	tool
	arguments string
}

func newCall(name string, arguments object) call { return call{tool{name: name}, encode(arguments)} }

// maxWords ends a stream that nobody releases.
const maxWords = 3000

// speak passes on the reply's text piece by piece, and returns the whole.
func (r reply) speak(send func(text string)) string {
	var whole strings.Builder
	say := func(text string) {
		whole.WriteString(text)
		send(text)
	}
	for _, s := range r.speech {
		if s.verb == "say" {
			say(s.argument)
			continue
		}
		for n := 1; n <= maxWords && !r.released(); n++ {
			say(fmt.Sprintf("word%d ", n))
			time.Sleep(100 * time.Millisecond)
		}
	}
	return whole.String()
}

// response notes when the agent has hung up.
type response struct {
	http.ResponseWriter
	broken bool
}

func (w *response) json(status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	w.write(encode(body))
}

// event sends a server-sent event, which is named after its type if it has one.
func (w *response) event(data object) {
	w.Header().Set("Content-Type", "text/event-stream")
	if name, ok := data["type"].(string); ok {
		w.write("event: " + name + "\n")
	}
	w.write("data: " + encode(data) + "\n\n")
}

func (w *response) write(text string) {
	_, err := io.WriteString(w, text)
	if err == nil {
		err = http.NewResponseController(w.ResponseWriter).Flush()
	}
	w.broken = err != nil
}

func encode[T any](value T) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err) // a step's JSON is malformed; the server logs this
	}
	return string(data)
}

func newID(prefix string) string { return fmt.Sprintf("%s_%d", prefix, time.Now().UnixNano()) }
