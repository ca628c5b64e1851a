// Package githubtest is a fake GitHub for tests. It keeps its branches in real bare repositories
// and listens on a unix socket, where both the real gh and the stand-in in [Main] can reach it.
// A test plays everyone but the user through the methods of [Repo], [Issue] and [Pull].
package githubtest

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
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
	// User is the account that gh is logged in to.
	User task.Login = "dev"
	// Host is where a repository lives unless its name says otherwise.
	Host task.Host = "github.com"

	token = "made-up-token"
)

// Server is the fake. All its methods, and those of what it holds, are safe for concurrent use.
type Server struct {
	t   testing.TB
	dir string

	mu        sync.Mutex
	repos     []*Repo
	fault     Fault
	requests  int
	mutations []Mutation
	clock     time.Time
	lastID    int64
	// readsProjects is whether the token has the project scope.
	readsProjects bool
	// tips are the branches of each repository, as read since the lock was taken.
	tips map[*Repo]map[task.Branch]task.SHA
}

// Mutation is a kind of change that the user asked for.
type Mutation string

// The changes that the fake can make.
const (
	Created        Mutation = "create"
	MarkedReady    Mutation = "ready"
	MarkedDraft    Mutation = "draft"
	Described      Mutation = "describe"
	AskedReviewers Mutation = "request-reviews"
	Reran          Mutation = "rerun"
	ClosedIssue    Mutation = "close-issue"
	ReopenedIssue  Mutation = "reopen-issue"
	MovedCard      Mutation = "move-card"
)

// New starts a fake with no repositories, which ends with the test.
// Under testscript, pass env.T().(testing.TB).
func New(t testing.TB) *Server {
	t.Helper()
	dir, err := os.MkdirTemp("", "gh") //nolint:usetesting // the test's own folder can be too long a path for a socket
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	s := &Server{t: t, dir: dir, lastID: 1 << 33} // as on GitHub, ids do not fit 32 bits
	listener, err := net.Listen("unix", s.socket())
	s.must(err)
	server := &http.Server{Handler: http.HandlerFunc(s.serve)}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _ = server.Close() })
	s.writeConfig()
	return s
}

func (s *Server) socket() string { return filepath.Join(s.dir, "sock") }

// ConfigDir is a GH_CONFIG_DIR that logs gh in to every host of the fake, and sends all its requests there.
func (s *Server) ConfigDir() string { return filepath.Join(s.dir, "config") }

// Env holds the NAME=value pairs that tie any gh to the fake and keep it off the network.
func (s *Server) Env() []string {
	return []string{
		"GH_CONFIG_DIR=" + s.ConfigDir(), "GH_NO_UPDATE_NOTIFIER=1", "GH_TELEMETRY=false",
		"GH_HOST=", "GH_TOKEN=", "GITHUB_TOKEN=", "GH_ENTERPRISE_TOKEN=", "GITHUB_ENTERPRISE_TOKEN=",
		"GORACE=atexit_sleep_ms=0", // or a stand-in built with -race takes a second to exit
	}
}

func (s *Server) writeConfig() {
	hosts := map[task.Host]bool{Host: true}
	for _, repo := range s.repos {
		hosts[repo.name.Host] = true
	}
	var logins strings.Builder
	for host := range hosts {
		fmt.Fprintf(&logins, "%s:\n  user: %s\n  oauth_token: %s\n", host, User, token)
	}
	s.must(os.MkdirAll(s.ConfigDir(), 0o700))
	s.must(os.WriteFile(filepath.Join(s.ConfigDir(), settingsFile), fmt.Appendf(nil, "version: \"1\"\n%s %s\n", socketKey, s.socket()), 0o600))
	s.must(os.WriteFile(filepath.Join(s.ConfigDir(), loginsFile), []byte(logins.String()), 0o600))
}

// LogOut leaves gh with no token at all.
func (s *Server) LogOut() { s.must(os.Remove(filepath.Join(s.ConfigDir(), loginsFile))) }

// Requests counts the requests so far. Each `gh api` process makes one.
func (s *Server) Requests() int {
	defer s.lock()()
	return s.requests
}

// Mutations are the changes that the user has made, in order, even those that changed nothing.
func (s *Server) Mutations() []Mutation {
	defer s.lock()()
	return slices.Clone(s.mutations)
}

// Now is the time of the last event. The fake's clock gives each event a whole second of its own,
// so it runs ahead of the real one in a burst.
func (s *Server) Now() time.Time {
	defer s.lock()()
	return s.clock
}

func (s *Server) tick() time.Time {
	s.clock = s.clock.Add(time.Second)
	if now := time.Now().UTC().Truncate(time.Second); now.After(s.clock) {
		s.clock = now
	}
	return s.clock
}

func (s *Server) newID() int64 {
	s.lastID++
	return s.lastID
}

func (s *Server) lock() (unlock func()) {
	s.mu.Lock()
	s.tips = map[*Repo]map[task.Branch]task.SHA{}
	return s.mu.Unlock
}

// must fails the test without stopping it, since it may be called while serving.
func (s *Server) must(err error) {
	if err != nil {
		s.t.Errorf("fake GitHub: %v", err)
	}
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // gh was killed
	}
	req := Request{Host: task.Host(strings.TrimPrefix(r.Host, "api.")), Method: r.Method, Body: string(body), Gone: r.Context().Done()}
	req.Path = strings.TrimPrefix(strings.TrimPrefix(r.URL.Path, "/api"), "/v3")

	unlock := s.lock()
	s.requests++
	fault := s.fault
	unlock()

	answer := func() Reply {
		if !strings.HasSuffix(r.Header.Get("Authorization"), " "+token) {
			return Unauthorized(req, nil)
		}
		defer s.lock()()
		if req.Path == "/graphql" {
			return s.graphQL(req)
		}
		return s.rest(req)
	}
	if fault == nil {
		answer().write(w)
		return
	}
	fault(req, answer).write(w)
}

func (r Reply) write(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "text/plain")
	if strings.HasPrefix(r.Body, "{") {
		w.Header().Set("Content-Type", "application/json; charset=utf-8")
	}
	maps.Copy(w.Header(), r.Header)
	w.WriteHeader(max(r.Status, http.StatusOK))
	_, _ = io.WriteString(w, r.Body) // gh may have been killed
}

func jsonReply(status int, body any) Reply {
	encoded, err := json.Marshal(body)
	if err != nil {
		return Reply{Status: http.StatusInternalServerError, Body: err.Error()}
	}
	return Reply{Status: status, Body: string(encoded)}
}

func message(status int, text string) Reply { return jsonReply(status, object{"message": text}) }
