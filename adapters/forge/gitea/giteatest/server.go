// Package giteatest runs the real Gitea on loopback, for the tests on real tools.
package giteatest

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"pablo/adapters/machine/proc"
	"pablo/core/expect"
)

const (
	// User is who tea is logged in as.
	User = "dev"
	// Admin owns everything.
	Admin = "maintainer"
	// prefix is the path that the server is behind.
	prefix   = "/forge"
	patience = 2 * time.Minute
)

// Server is one Gitea, which tests share by working in organisations of their own.
type Server struct {
	// Tea is the path of the real tea.
	Tea      string
	dir      string
	address  *url.URL
	tokens   map[string]string
	numbered atomic.Int64
}

// Start runs a server until the test ends. It has User, Admin and the other people.
func Start(t *testing.T, people ...string) *Server {
	bin := filepath.Join(os.Getenv("PABLO_TOOLS"), "forges", "bin")
	if _, err := os.Stat(bin); err != nil {
		t.Fatalf("PABLO_TOOLS must name the folder of test tools: %v", err)
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	expect.OK(t, err)
	expect.OK(t, free.Close())
	s := &Server{Tea: filepath.Join(bin, "tea"), dir: t.TempDir(), address: &url.URL{Scheme: "http", Host: free.Addr().String()}, tokens: map[string]string{}}
	expect.OK(t, os.WriteFile(filepath.Join(s.dir, "app.ini"), fmt.Appendf(nil, settings, s.address.Port(), s.address, prefix), 0o600))
	gitea := func(args ...string) proc.Command {
		return proc.Command{
			Name: filepath.Join(bin, "gitea"), Args: append([]string{"--work-path", s.dir, "--config", filepath.Join(s.dir, "app.ini")}, args...),
			Unset: []string{"*"}, Env: []string{"PATH=" + os.Getenv("PATH"), "HOME=" + s.dir},
		}
	}
	expect.OK(t, gitea("migrate").Run(t.Context()))
	for _, name := range []string{Admin, User} {
		out, err := gitea("admin", "user", "create", "--username", name, "--password", "made-up-password", "--email", name+"@example.com",
			"--must-change-password=false", "--access-token", fmt.Sprint("--admin=", name == Admin)).Output(t.Context())
		expect.OK(t, err)
		s.tokens[name] = regexp.MustCompile(`[0-9a-f]{40}`).FindString(string(out))
	}
	ctx, stop := context.WithCancel(context.Background())
	ended := make(chan error)
	go func() { ended <- gitea("web").Run(ctx) }()
	t.Cleanup(func() { stop(); <-ended })
	Await(t, "Gitea to start", func() bool {
		res, err := http.Get(s.address.String() + "/api/healthz")
		return err == nil && res.Body.Close() == nil
	})
	for _, name := range people {
		s.Call(t, Admin, "POST", "admin/users", Object{"username": name, "email": name + "@example.com", "password": "made-up-password", "must_change_password": false}, nil)
	}
	return s
}

const settings = `RUN_MODE = prod
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %s
ROOT_URL = %s%s/
PUBLIC_URL_DETECTION = auto
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 60000
[security]
INSTALL_LOCK = true
[indexer]
ISSUE_INDEXER_TYPE = db
[queue]
TYPE = channel
[api]
MAX_RESPONSE_ITEMS = 20
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Error
`

// Await waits for the server's queues.
func Await(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(200 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// Tick waits for the next second, since the server's clock has no finer ones.
func Tick() { time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second))) }

// Object is the body of a request.
type Object = map[string]any

// Try asks the API as somebody. A body that is a string is sent as it is.
func (s *Server) Try(as, method, path string, body, into any) error {
	return s.send(method, "/api/v1/"+path, map[string]string{"Authorization": "token " + s.tokens[Admin], "Sudo": as}, body, into)
}

// Call is Try for what has to succeed.
func (s *Server) Call(t testing.TB, as, method, path string, body, into any) {
	t.Helper()
	expect.OK(t, s.Try(as, method, path, body, into))
}

func (s *Server) send(method, path string, header map[string]string, body, into any) error {
	content, _ := json.Marshal(body) // tests send plain values
	if raw, is := body.(string); is {
		content = []byte(raw)
	}
	req, err := http.NewRequest(method, s.address.String()+path, bytes.NewReader(content))
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", "application/json")
	for name, value := range header {
		req.Header.Set(name, value)
	}
	res, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer res.Body.Close()
	answer, err := io.ReadAll(res.Body)
	switch {
	case err != nil || res.StatusCode >= http.StatusMultipleChoices:
		return fmt.Errorf("%s %s: %s %s (%v)", method, path, res.Status, answer, err) //nolint:errorlint // it may be nil
	case into == nil || len(answer) == 0:
		return nil
	}
	return json.Unmarshal(answer, into)
}

// AddOrg adds an organisation of Admin's, in all of whose repositories User and the people can write.
func (s *Server) AddOrg(t testing.TB, people ...string) string {
	name := fmt.Sprint("acme-", s.numbered.Add(1))
	s.Call(t, Admin, "POST", "orgs", Object{"username": name}, nil)
	var team struct{ ID int }
	s.Call(t, Admin, "POST", "orgs/"+name+"/teams", Object{
		"name": "writers", "permission": "write", "includes_all_repositories": true, "units": []string{"repo.code", "repo.issues", "repo.pulls", "repo.actions"},
	}, &team)
	for _, person := range append([]string{User}, people...) {
		s.Call(t, Admin, "PUT", fmt.Sprintf("teams/%d/members/%s", team.ID, person), nil, nil)
	}
	return name
}

// Dir is the bare repository of owner/name.
func (s *Server) Dir(repo string) string {
	return filepath.Join(s.dir, "data", "gitea-repositories", repo+".git")
}

// Door is a port of its own to the server, with tea logged in to it.
type Door struct {
	// URL has a path prefix.
	URL string
	// Calls counts the requests of the API, and Down answers all with 502.
	Calls atomic.Int64
	Down  atomic.Bool
}

// Open makes a door, and logs tea and git in to it in a home folder.
func (s *Server) Open(t testing.TB, home string) *Door {
	door, proxy := &Door{}, httputil.NewSingleHostReverseProxy(s.address)
	front := httptest.NewServer(http.StripPrefix(prefix, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/api/") {
			door.Calls.Add(1)
		}
		if door.Down.Load() {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		r.Header.Set("X-Forwarded-Proto", "http")
		proxy.ServeHTTP(w, r)
	})))
	t.Cleanup(front.Close)
	door.URL = front.URL + prefix
	config := filepath.Join(home, ".config", "tea")
	expect.OK(t, os.MkdirAll(config, 0o700))
	expect.OK(t, os.WriteFile(filepath.Join(config, "config.yml"), fmt.Appendf(nil,
		"logins:\n- name: work\n  url: %s\n  token: %s\n  user: %s\n  version_check: false\n", door.URL, s.tokens[User], User), 0o600))
	expect.OK(t, os.WriteFile(filepath.Join(home, ".git-credentials"), []byte(strings.Replace(front.URL, "//", "//"+User+":"+s.tokens[User]+"@", 1)+"\n"), 0o600))
	return door
}
