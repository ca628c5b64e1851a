package sim

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pablo/adapters/machine/proc"
	"pablo/core/fault"
	"pablo/core/forge"
	"pablo/core/task"
)

const gitTimeout = time.Minute

// Files maps relative paths to their contents.
type Files map[string]string

// Repo is a repository on the forge. Its branches are those of a real bare repository.
type Repo struct {
	Ref   task.Repo
	world *World
	bare  string

	noDrafts   bool
	merging    *task.MergeOptions
	labels     []forge.Label
	lastNumber int
	pulls      []*Pull
	jobs       []*job
}

// NewRepo is a repository to add.
type NewRepo struct {
	Name string
	// Files are the first commit on Trunk.
	Files    Files
	NoDrafts bool
	// LastNumber is the number that its pull requests go on from.
	LastNumber int
}

// Commit is a change to push.
type Commit struct {
	Branch  task.Branch
	By      task.Login
	Message string
	Files   Files
}

// GitEnv cuts git off from the user's configuration and from the network, and has it commit as User.
func (w *World) GitEnv() []string {
	return []string{
		"HOME=" + w.dir, "XDG_CONFIG_HOME=" + w.dir, "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_ATTR_NOSYSTEM=1",
		"GIT_CONFIG_COUNT=0", "GIT_CONFIG_PARAMETERS=", "GIT_TEMPLATE_DIR=", "GIT_ALLOW_PROTOCOL=file",
		"GIT_DEFAULT_HASH=sha1", "GIT_DEFAULT_REF_FORMAT=files",
		"GIT_AUTHOR_NAME=" + string(User), "GIT_AUTHOR_EMAIL=" + email(User),
		"GIT_COMMITTER_NAME=" + string(User), "GIT_COMMITTER_EMAIL=" + email(User),
	}
}

func email(login task.Login) string { return fmt.Sprintf("%s@%s", login, Host) }

func (w *World) git(ctx context.Context, dir, input string, args ...string) (string, error) {
	out, err := proc.Command{
		Name: "git", Args: args, Dir: dir, Unset: []string{"GIT_*"}, Env: w.GitEnv(), Stdin: strings.NewReader(input), Timeout: gitTimeout,
	}.Output(ctx)
	return string(out), err
}

// bareConfig keeps each ref in a file of its own, where it can be read without starting git.
const bareConfig = `[core]
bare = true
fsync = none
[receive]
autoGC = false
[fastimport]
unpackLimit = 0
`

// AddRepo makes a repository with one commit.
func (w *World) AddRepo(ctx context.Context, repo NewRepo) (*Repo, error) {
	r := &Repo{
		Ref: task.Repo{Host: w.Style.Host, Owner: w.Style.Owner, Name: repo.Name}, world: w, bare: filepath.Join(w.dir, repo.Name+".git"),
		noDrafts: repo.NoDrafts, lastNumber: repo.LastNumber,
	}
	if err := os.MkdirAll(r.bare, 0o700); err != nil {
		return nil, err
	}
	if _, err := w.git(ctx, r.bare, "", "init", "--quiet", "--bare", "--initial-branch="+string(Trunk)); err != nil {
		return nil, err
	}
	if err := os.WriteFile(filepath.Join(r.bare, "config"), []byte(bareConfig), 0o600); err != nil {
		return nil, err
	}
	if _, err := r.Push(ctx, Commit{Branch: Trunk, By: User, Message: "Begin " + repo.Name, Files: repo.Files}); err != nil {
		return nil, err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.repos = append(w.repos, r)
	return r, nil
}

func (w *World) repo(ref task.Repo) (*Repo, error) {
	if i := slices.IndexFunc(w.repos, func(r *Repo) bool { return r.Ref.Is(ref) }); i >= 0 {
		return w.repos[i], nil
	}
	return nil, fmt.Errorf("repository %s was %w on %s", ref, fault.ErrNotFound, w.Style.Host)
}

func (r *Repo) url() string { return fmt.Sprintf("https://%s/%s", r.Ref.Host, r.Ref) }

// Clone makes a checkout whose origin bears the forge's address, and leads to the bare repository.
func (r *Repo) Clone(ctx context.Context, dir string) error {
	_, err := r.world.git(ctx, r.bare, "", "clone", "--quiet",
		"--config", fmt.Sprintf("url.%s.insteadOf=%s", r.bare, r.url()),
		"--config", "core.fsync=none", "--config", "maintenance.auto=false", r.url(), dir)
	return err
}

// Dir is the bare repository.
func (r *Repo) Dir() string { return r.bare }

// Tip is a branch's commit, or empty if there is no such branch.
func (r *Repo) Tip(branch task.Branch) task.SHA {
	content, _ := os.ReadFile(filepath.Join(r.bare, "refs", "heads", string(branch)))
	return task.SHA(strings.TrimSpace(string(content)))
}

// Push adds a commit to a branch, which starts from Trunk if it is new.
func (r *Repo) Push(ctx context.Context, commit Commit) (task.SHA, error) {
	var changes strings.Builder
	for _, path := range slices.Sorted(maps.Keys(commit.Files)) {
		fmt.Fprintf(&changes, "M 100644 inline %q\ndata %d\n%s\n", path, len(commit.Files[path]), commit.Files[path])
	}
	r.world.mu.Lock()
	defer r.world.mu.Unlock()
	return r.importCommit(ctx, commit, changes.String())
}

// importCommit takes its changes in the language of git fast-import, which needs no checkout.
func (r *Repo) importCommit(ctx context.Context, commit Commit, changes string) (task.SHA, error) {
	script := fmt.Sprintf("commit refs/heads/%s\ncommitter %s <%s> %d +0000\ndata %d\n%s\n",
		commit.Branch, commit.By, email(commit.By), r.world.stamp().Unix(), len(commit.Message), commit.Message)
	if parent := cmp.Or(r.Tip(commit.Branch), r.Tip(Trunk)); parent != "" {
		script += fmt.Sprintf("from %s\n", parent)
	}
	_, err := r.world.git(ctx, r.bare, script+changes, "fast-import", "--quiet")
	return r.Tip(commit.Branch), err
}

// squash puts on a branch, as one commit, the files that head has changed since the two parted.
func (r *Repo) squash(ctx context.Context, head task.SHA, commit Commit) error {
	out, err := r.world.git(ctx, r.bare, "", "diff", "--raw", "-z", "--no-renames", "--no-abbrev", fmt.Sprintf("%s...%s", r.Tip(commit.Branch), head))
	if err != nil {
		return err
	}
	var changes strings.Builder
	for records := strings.Split(out, "\x00"); len(records) > 1; records = records[2:] {
		fields, path := strings.Fields(records[0]), records[1]
		if mode, blob, status := fields[1], fields[3], fields[4]; status == "D" {
			fmt.Fprintf(&changes, "D %q\n", path)
		} else {
			fmt.Fprintf(&changes, "M %s %s %q\n", mode, blob, path)
		}
	}
	_, err = r.importCommit(ctx, commit, changes.String())
	return err
}

// publishHead keeps a pull request's head where it can be fetched after its branch is gone.
func (r *Repo) publishHead(name string, head task.SHA) error {
	ref := filepath.Join(r.bare, name)
	if err := os.MkdirAll(filepath.Dir(ref), 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(ref+".lock", []byte(head+"\n"), 0o600); err != nil {
		return err
	}
	return os.Rename(ref+".lock", ref)
}

func (r *Repo) contains(head, commit task.SHA) bool {
	_, err := r.world.git(context.Background(), r.bare, "", "merge-base", "--is-ancestor", string(commit), string(head))
	return err == nil
}
