package harnesstest

import (
	"encoding/json"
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
}

// Call is a tool call.
type Call struct {
	Tool      string
	Arguments map[string]string
}

// Model is a scripted model on a loopback port, which speaks OpenAI's streamed chat completions.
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
	routes.HandleFunc("POST /v1/chat/completions", model.complete)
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

func (m *Model) complete(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	m.mu.Lock()
	m.requests = append(m.requests, string(body))
	number := len(m.requests)
	reply := m.replies[min(number, len(m.replies))-1]
	m.mu.Unlock()

	if reply.Status != 0 {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(reply.Status)
		fmt.Fprintf(w, `{"error":{"message":%s}}`, encode(reply.Text))
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	chunk := func(delta, finish, usage string) {
		fmt.Fprintf(w, `data: {"id":"reply-%d","choices":[{"index":0,"delta":%s,"finish_reason":%s}],"usage":%s}`+"\n\n", number, delta, finish, usage)
	}
	finish := `"stop"`
	chunk(fmt.Sprintf(`{"role":"assistant","content":%s}`, encode(reply.Text)), "null", "null")
	for i, call := range reply.Calls {
		finish = `"tool_calls"`
		chunk(fmt.Sprintf(`{"tool_calls":[{"index":%d,"id":"call-%d-%d","type":"function","function":{"name":%q,"arguments":%s}}]}`,
			i, number, i, call.Tool, encode(encode(call.Arguments))), "null", "null")
	}
	chunk("{}", finish, fmt.Sprintf(`{"prompt_tokens":%d,"completion_tokens":%d,"total_tokens":%d}`, InputTokens, OutputTokens, InputTokens+OutputTokens))
	fmt.Fprint(w, "data: [DONE]\n\n")
}

func encode[T string | map[string]string](value T) string {
	encoded, _ := json.Marshal(value) // strings always encode
	return string(encoded)
}
