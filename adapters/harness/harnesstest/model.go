package harnesstest

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
)

// What the scripted model claims to use for each reply.
const (
	InputTokens  = 900
	OutputTokens = 100
)

// Reply is one answer of the scripted model: text, tool calls, or with a Status a refusal in the words of Text.
type Reply struct {
	Text   string
	Calls  []Call
	Status int
	// Code is the kind of refusal, as the provider spells it.
	Code string
	// Before, if set, is called before the model answers.
	Before func()
}

// Call is a tool call.
type Call struct {
	Tool      string
	Arguments map[string]string
}

// Model is a scripted model on a loopback port. It streams OpenAI's chat completions and responses, and Anthropic's messages.
type Model struct {
	// URL is the server's root. The API is under /v1.
	URL string

	mu       sync.Mutex
	replies  []Reply
	requests []string
}

// NewModel gives the replies in order, and then repeats the last.
func NewModel(t *testing.T, replies ...Reply) *Model {
	model := &Model{replies: replies}
	routes := http.NewServeMux()
	routes.Handle("POST /v1/chat/completions", model.speak(chatCompletion))
	routes.Handle("POST /v1/responses", model.speak(response))
	routes.Handle("POST /v1/messages", model.speak(message))
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	model.URL = server.URL
	return model
}

// Requests are the bodies received so far.
func (m *Model) Requests() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

func (m *Model) speak(stream dialect) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		m.mu.Lock()
		m.requests = append(m.requests, string(body))
		number := len(m.requests)
		reply := m.replies[min(number, len(m.replies))-1]
		m.mu.Unlock()

		if reply.Before != nil {
			reply.Before()
		}
		if reply.Status != 0 {
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(reply.Status)
			fmt.Fprintf(w, `{"type":"error","error":{"type":%q,"message":%s}}`, cmp.Or(reply.Code, "invalid_request_error"), encode(reply.Text))
			return
		}
		w.Header().Set("Content-Type", "text/event-stream")
		stream(w, number, reply)
	}
}

// Calling makes a call from a tool's name, and the names and values of its arguments in turn.
func Calling(tool string, arguments ...string) Call {
	call := Call{Tool: tool, Arguments: map[string]string{}}
	for pair := range slices.Chunk(arguments, 2) {
		call.Arguments[pair[0]] = pair[1]
	}
	return call
}
