// Package gitlabtest is a fake GitLab for tests, written from GitLab's source and manual. It keeps its branches in real
// bare repositories and listens on loopback, where both the real glab and the stand-in can reach it.
// A test plays everyone but the user through its fields and methods, while no request is under way.
package gitlabtest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"pablo/core/task"
)

const (
	// User is the account that glab is logged in to.
	User task.Login = "dev"
	// Token is its token.
	Token = "made-up-token"
)

// Server is the fake.
type Server struct {
	// Host is its web address, which with glab's settings leads to loopback.
	Host task.Host
	// Lacks are GraphQL fields that this version or edition does not have.
	Lacks []string
	// OneReviewer is as without a licence.
	OneReviewer bool
	// MostComplexity is GitLab's limit.
	MostComplexity int
	// Scopes are the token's.
	Scopes []string
	// Fault, if set, answers the requests for which it returns true.
	Fault func(http.ResponseWriter, *http.Request) bool
	// Exchanges are all so far. Each `glab api` process makes one, and another if it is redirected.
	Exchanges []Exchange
	// QuickActions are those that the user's texts would have run.
	QuickActions []string

	t        testing.TB
	dir      string
	address  string
	mu       sync.Mutex
	projects []*Project
	clock    time.Time
	lastID   int64
}

// Exchange is a request and its answer.
type Exchange struct {
	// Path is below the API's, and still escaped.
	Method, Path string
	Query        url.Values
	Body, Reply  []byte
	Status       int
}

// New starts a fake with no projects at a host such as gitlab.example.com or git.example.com/lab. It ends with the test.
func New(t testing.TB, host task.Host) *Server {
	t.Helper()
	// As on gitlab.com, ids do not fit 32 bits.
	s := &Server{Host: host, MostComplexity: 250, Scopes: []string{"api"}, t: t, dir: t.TempDir(), lastID: 1 << 33}
	server := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(server.Close)
	s.address = server.Listener.Addr().String()
	s.LogIn(Token)
	return s
}

// Address is where it listens.
func (s *Server) Address() string { return s.address }

// LogIn gives glab a token, or none.
func (s *Server) LogIn(token string) {
	name, folder, _ := strings.Cut(string(s.Host), "/")
	s.Configure(fmt.Sprintf("hosts:\n    %s:\n        api_host: %s\n        api_protocol: http\n        subfolder: %s\n        token: %s\n", name, s.address, folder, token))
}

// Configure replaces glab's settings.
func (s *Server) Configure(settings string) {
	s.must(os.WriteFile(filepath.Join(s.dir, settingsFile), []byte("check_update: false\ntelemetry: false\n"+settings), 0o600))
}

// Env holds the NAME=value pairs that tie any glab to the fake and keep it off the network.
func (s *Server) Env() []string {
	env := []string{"GLAB_CONFIG_DIR=" + s.dir, "GLAB_CHECK_UPDATE=false", "GLAB_SEND_TELEMETRY=false", "GORACE=atexit_sleep_ms=0"}
	for name := range strings.FieldsSeq("GITLAB_TOKEN GITLAB_ACCESS_TOKEN OAUTH_TOKEN GITLAB_HOST GITLAB_URI GL_HOST GITLAB_API_HOST GITLAB_SUBFOLDER GITLAB_CI") {
		env = append(env, name+"=")
	}
	return env
}

// tick leaves more between two deeds than one review takes, so the clock runs ahead of the real one.
func (s *Server) tick() time.Time {
	s.clock = s.clock.Add(20 * time.Second)
	if now := time.Now().UTC().Truncate(time.Second); now.After(s.clock) {
		s.clock = now
	}
	return s.clock
}

func (s *Server) newID() int64 {
	s.lastID++
	return s.lastID
}

func (s *Server) must(err error) {
	if err != nil {
		s.t.Errorf("the fake GitLab: %v", err)
	}
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	body, _ := io.ReadAll(r.Body) // a broken request is a bad one below
	_, folder, _ := strings.Cut(string(s.Host), "/")
	path, found := strings.CutPrefix(r.URL.EscapedPath(), strings.TrimSuffix("/"+folder, "/")+"/api/")
	asked := Exchange{Method: r.Method, Path: strings.TrimSuffix(strings.TrimPrefix(path, "v4/"), "/"), Query: r.URL.Query(), Body: body}
	defer func() { s.Exchanges = append(s.Exchanges, asked) }()
	if s.Fault != nil && s.Fault(w, r) {
		return
	}
	for _, p := range s.projects {
		p.followPushes()
	}
	var got answer
	token := r.Header.Get("Private-Token") + strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	switch {
	case !found:
		got = refuse(http.StatusNotFound, "Not Found")
	case len(body) > 0 && (!json.Valid(body) || !strings.HasPrefix(r.Header.Get("Content-Type"), "application/json")):
		got = refuse(http.StatusUnsupportedMediaType, "The provided content-type is not supported.")
	case asked.Path == "graphql" && (token == Token || token == ""):
		got = s.graphQL(body, token != "")
	case token != Token:
		got = refuse(http.StatusUnauthorized, "Unauthorized")
	default:
		got = s.rest(asked, w.Header())
	}
	if log, is := got.body.(string); is {
		w.Header().Set("Content-Type", "text/plain")
		asked.Reply = []byte(log)
	} else if got.body != nil {
		w.Header().Set("Content-Type", "application/json")
		asked.Reply, _ = json.Marshal(got.body) // it is made of maps and lists
	}
	asked.Status = got.status
	w.WriteHeader(got.status)
	_, _ = w.Write(asked.Reply)
}

type answer struct {
	status int
	body   any
}

type fields = map[string]any

func refuse(status int, message string) answer {
	return answer{status, fields{"message": fmt.Sprintf("%d %s", status, message)}}
}

// run takes the quick actions out of a text. It is more eager than GitLab, which also spares quotes and HTML.
func (s *Server) run(body string) string {
	var kept []string
	code := false
	for line := range strings.SplitSeq(strings.TrimSpace(strings.ReplaceAll(body, "\r", "")), "\n") {
		code = code != strings.HasPrefix(line, "```")
		word, _, _ := strings.Cut(line, " ")
		if !code && slices.Contains(strings.Fields("/approve /assign /close /draft /label /merge /ready /rebase"), strings.ToLower(word)) {
			s.QuickActions = append(s.QuickActions, line)
		} else {
			kept = append(kept, line)
		}
	}
	return strings.Join(kept, "\n")
}

func find[T any](among []*T, wanted func(*T) bool) *T {
	if i := slices.IndexFunc(among, wanted); i >= 0 {
		return among[i]
	}
	return nil
}

func each[T, U any](items []T, pick func(T) U) []U {
	picked := make([]U, len(items))
	for i, item := range items {
		picked[i] = pick(item)
	}
	return picked
}

func newestFirst[T any](items []T) []T {
	items = slices.Clone(items)
	slices.Reverse(items)
	return items
}
