package githubtest

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pablo/adapters/machine/proc"
	"pablo/core/task"
)

// Repo is a repository on the fake.
type Repo struct {
	s    *Server
	id   int64
	bare string
	name task.Repo
	// formerly are the names that it still answers to.
	formerly                     []task.Repo
	gone, noDrafts, checksHidden bool
	issues                       []*Issue
	pulls                        []*Pull
	labels                       []string
	checks                       map[task.SHA][]*checkRun
	protections                  map[task.Branch]Protection
	merging                      *task.MergeOptions
}

// AddRepo adds owner/name, or host/owner/name, backed by the bare repository in a folder. If there
// is none, it is made with one commit on main. With no folder named, the fake picks one.
func (s *Server) AddRepo(name, bare string) *Repo {
	defer s.lock()()
	repo := s.addRepo(name, bare)
	if !repo.exists() {
		repo.git("init", "--bare", "--initial-branch=main")
		repo.commitTo("main", repo.git("mktree"), "Begin")
	}
	return repo
}

// Fork is AddRepo for a fork, which starts as a clone if its folder holds no repository.
func (r *Repo) Fork(name, bare string) *Repo {
	defer r.s.lock()()
	fork := r.s.addRepo(name, bare)
	if !fork.exists() {
		fork.git("clone", "--bare", r.bare, ".")
	}
	return fork
}

func (s *Server) addRepo(name, bare string) *Repo {
	repo := &Repo{s: s, id: s.newID(), bare: bare, name: parseName(name), checks: map[task.SHA][]*checkRun{}, protections: map[task.Branch]Protection{}}
	if bare == "" {
		repo.bare = filepath.Join(s.dir, fmt.Sprintf("%d.git", repo.id))
	}
	s.must(os.MkdirAll(repo.bare, 0o700))
	s.repos = append(s.repos, repo)
	if repo.name.Host != Host {
		s.writeConfig()
	}
	return repo
}

func parseName(name string) task.Repo {
	parts := append([]string{string(Host)}, strings.Split(name, "/")...)
	parts = parts[len(parts)-3:]
	return task.Repo{Host: task.Host(parts[0]), Owner: parts[1], Name: parts[2]}
}

// Repo finds owner/name or host/owner/name, or returns nil.
func (s *Server) Repo(name string) *Repo {
	defer s.lock()()
	return s.findRepo(parseName(name))
}

func (s *Server) findRepo(name task.Repo) *Repo {
	return find(s.repos, func(r *Repo) bool { return r.name.Is(name) || slices.ContainsFunc(r.formerly, name.Is) })
}

func find[T any](among []*T, wanted func(*T) bool) *T {
	if i := slices.IndexFunc(among, wanted); i >= 0 {
		return among[i]
	}
	return nil
}

// Name is what the repository is called now.
func (r *Repo) Name() task.Repo {
	defer r.s.lock()()
	return r.name
}

// Dir is the bare repository's folder.
func (r *Repo) Dir() string { return r.bare }

// Rename gives it a new name. The old one redirects.
func (r *Repo) Rename(name string) {
	defer r.s.lock()()
	r.formerly, r.name = append(r.formerly, r.name), parseName(name)
}

// SetGone hides the repository from the API, as deleting it or losing access to it does.
func (r *Repo) SetGone(gone bool) {
	defer r.s.lock()()
	r.gone = gone
}

// ForbidDrafts puts it on a plan without draft pull requests.
func (r *Repo) ForbidDrafts() {
	defer r.s.lock()()
	r.noDrafts = true
}

// Push adds an empty commit to a branch, which starts from the default branch if it is new.
func (r *Repo) Push(branch task.Branch) task.SHA {
	defer r.s.lock()()
	parent := "HEAD"
	if tip := r.tip(branch); tip != "" {
		parent = string(tip)
	}
	return r.commitTo(branch, parent+"^{tree}", fmt.Sprintf("Change %d", r.s.newID()), "-p", parent)
}

// Tip is a branch's commit, or empty.
func (r *Repo) Tip(branch task.Branch) task.SHA {
	defer r.s.lock()()
	return r.tip(branch)
}

func (r *Repo) tip(branch task.Branch) task.SHA {
	if r.s.tips[r] == nil {
		r.s.tips[r] = map[task.Branch]task.SHA{}
		for line := range strings.Lines(r.git("for-each-ref", "--format=%(objectname) %(refname:lstrip=2)", "refs/heads")) {
			sha, name, _ := strings.Cut(strings.TrimSpace(line), " ")
			r.s.tips[r][task.Branch(name)] = task.SHA(sha)
		}
	}
	return r.s.tips[r][branch]
}

func (r *Repo) commitTo(branch task.Branch, tree, subject string, parents ...string) task.SHA {
	sha := r.git(append([]string{"commit-tree", tree, "-m", subject}, parents...)...)
	r.git("update-ref", "refs/heads/"+string(branch), sha)
	delete(r.s.tips, r)
	return task.SHA(sha)
}

// trunk reads HEAD itself, since every pull request in a reply asks.
func (r *Repo) trunk() task.Branch {
	head, err := os.ReadFile(filepath.Join(r.bare, "HEAD"))
	r.s.must(err)
	return task.Branch(strings.TrimSpace(strings.TrimPrefix(string(head), "ref: refs/heads/")))
}

func (r *Repo) exists() bool {
	_, err := os.Stat(filepath.Join(r.bare, "HEAD"))
	return err == nil
}

func (r *Repo) git(args ...string) string {
	out, err := proc.Command{
		Name: "git", Args: append([]string{"-c", "user.name=Colleague", "-c", "user.email=colleague@example.com"}, args...),
		Dir: r.bare, Unset: []string{"GIT_*"}, Env: []string{"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1"}, Timeout: time.Minute,
	}.Output(context.Background())
	r.s.must(err)
	return strings.TrimSpace(string(out))
}

func (r *Repo) url(format string, args ...any) string {
	return fmt.Sprintf("https://%s/%s/", r.name.Host, r.name) + fmt.Sprintf(format, args...)
}
