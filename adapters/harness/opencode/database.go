package opencode

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"math"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pablo/adapters/harness"
	"pablo/adapters/machine/files"
	"pablo/adapters/machine/proc"
	"pablo/core/agent"
	"pablo/core/sandbox"
	"pablo/core/task"
)

const databaseVariable = "OPENCODE_DB"

// database is where OpenCode keeps a session. The user's has all their projects' sessions in one file, so a confined
// agent with a shell gets one of its project's. The zero value is the user's.
type database struct {
	dir string
	// keys are the user's, as OpenCode 2 exports them. It keeps its logins in the database.
	keys []byte
	// keysOnly keeps a new database from taking in the logins that OpenCode 1 has left, which may be outdated.
	keysOnly bool
}

func (d database) env() []string {
	if d.dir == "" {
		return nil
	}
	return []string{databaseVariable + "=" + filepath.Join(d.dir, "opencode.db")}
}

func (h Harness) databaseNamed(name string) database {
	return database{dir: filepath.Join(h.stateDir, "databases", name)}
}

func (h Harness) databaseNote(session task.Session) string {
	return filepath.Join(h.stateDir, "sessions", url.PathEscape(string(session))+".database")
}

// databaseOf is the one in which a session began.
func (h Harness) databaseOf(session task.Session) database {
	if name, _ := os.ReadFile(h.databaseNote(session)); filepath.IsLocal(string(name)) {
		return h.databaseNamed(string(name))
	}
	return database{}
}

func (h Harness) noteDatabase(session task.Session, d database) error {
	if d.dir == "" {
		return nil
	}
	return harness.Provide(h.databaseNote(session), filepath.Base(d.dir))
}

func (h Harness) databaseFor(ctx context.Context, version majorVersion, request agent.Request, emit func(agent.Event)) (database, error) {
	// A pablo that was started from a reopened session has inherited its database.
	if sandbox.Within(h.stateDir, os.Getenv(databaseVariable)) {
		os.Unsetenv(databaseVariable)
	}
	if request.Session != "" || !request.Sandbox.Enabled || !request.Profile.HasShell() {
		return h.databaseOf(request.Session), nil
	}
	keys, renews, err := storedLogins(ctx, version, request)
	if err != nil {
		return database{}, fmt.Errorf("asking OpenCode for its logins, to keep your other sessions from the agent: %w", err)
	}
	if renews { // a copy that was renewed would log the user out
		emit(agent.Logged{Line: "OpenCode's database has a login that renews itself, so the agent shares it, and can read your other sessions."})
		return database{}, nil
	}
	// An import replaces no key, so other keys get another database.
	sum := sha256.Sum256(keys)
	own := h.databaseNamed(fmt.Sprintf("%s-%x", url.PathEscape(string(request.Sandbox.Project)), sum[:4]))
	own.keys, own.keysOnly = keys, version == openCode2
	return own, nil
}

// storedLogins are those in the user's database. OpenCode 1 has only its console's there, and the rest in auth.json.
func storedLogins(ctx context.Context, version majorVersion, request agent.Request) (keys []byte, renews bool, _ error) {
	made, _ := fs.Glob(os.DirFS(dataDir()), "*.db")
	if len(made) == 0 && os.Getenv(databaseVariable) == "" && (version == openCode1 || !files.Exists(loginFile())) {
		return nil, false, nil
	}
	if version == openCode1 {
		count, err := database{}.ask(ctx, request, nil, "db", "select count(*) from account")
		return nil, !strings.HasSuffix(strings.TrimSpace(string(count)), "\n0"), err
	}
	keys, err := database{}.ask(ctx, request, nil, "auth", "export", "--standalone")
	type login struct{ Value struct{ Type string } }
	var logins []login
	if err := cmp.Or(err, json.Unmarshal(keys, &logins)); err != nil || len(logins) == 0 {
		return nil, false, err
	}
	return keys, slices.ContainsFunc(logins, func(l login) bool { return l.Value.Type != "key" }), nil
}

func (d database) importKeys(ctx context.Context, request agent.Request) error {
	if d.keys == nil {
		return nil
	}
	if _, err := d.ask(ctx, request, bytes.NewReader(d.keys), "auth", "import", "--standalone"); err != nil {
		return fmt.Errorf("giving OpenCode its keys: %w", err)
	}
	return nil
}

// ask runs one of OpenCode's other commands. It keeps the reply out of logs and errors, since it may hold keys.
func (d database) ask(ctx context.Context, request agent.Request, input io.Reader, args ...string) ([]byte, error) {
	// OpenCode exits before a long reply has got through a pipe, so it writes to a file that has no name.
	out, err := os.CreateTemp("", "pablo-opencode-")
	if err != nil {
		return nil, err
	}
	defer out.Close()
	os.Remove(out.Name())
	err = harness.Ask(ctx, request, d.needs(request), proc.Command{
		Name: program, Args: args, Env: slices.Concat(noProjectConfig, d.env()), Stdin: input, Stdout: out, Tag: rand.Text(), Timeout: time.Minute,
	})
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.NewSectionReader(out, 0, math.MaxInt64))
}
