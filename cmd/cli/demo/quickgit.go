package demo

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	gitcli "pablo/adapters/git"
	"pablo/adapters/sim"
	"pablo/core/fault"
	"pablo/core/git"
	"pablo/core/task"
)

// quickGit is the real client, except that what a file of the demo's own repositories says is read from
// that file. Starting git for it would be most of the demo's time.
type quickGit struct {
	*gitcli.Client
	// forges maps each of the story's clones to the repository that is its origin.
	forges map[string]*sim.Repo

	mu sync.Mutex
	// remotes are remembered under the clone's configuration, which is what they depend on.
	remotes map[string]task.Remotes
}

const origin = "origin"

// originOf is nil for a clone or a remote that the user has added.
func (g *quickGit) originOf(clone string, remote task.Remote) *sim.Repo {
	if repo := g.forges[clone]; repo != nil && remote.Name == origin && remote.Repo.Is(repo.Ref) {
		return repo
	}
	return nil
}

func (g *quickGit) Locate(ctx context.Context, dir string) (git.Location, error) {
	if g.forges[dir] == nil {
		return g.Client.Locate(ctx, dir)
	}
	return git.Location{Clone: dir, Worktree: dir}, nil
}

func (g *quickGit) Remotes(ctx context.Context, clone string, want task.Repo) (task.Remotes, error) {
	config, err := os.ReadFile(filepath.Join(clone, ".git", "config"))
	if g.forges[clone] == nil || err != nil {
		return g.Client.Remotes(ctx, clone, want)
	}
	// Each push adds a branch's section, which has no bearing on the answer.
	var key strings.Builder
	for section := range strings.SplitSeq(string(config), "\n[") {
		if !strings.HasPrefix(section, "branch ") {
			key.WriteString(strings.TrimSpace(section))
		}
	}
	fmt.Fprint(&key, want)
	g.mu.Lock()
	defer g.mu.Unlock()
	remotes, known := g.remotes[key.String()]
	if !known {
		remotes, err = g.Client.Remotes(ctx, clone, want)
		if err == nil {
			g.remotes[key.String()] = remotes
		}
	}
	return remotes, err
}

func (g *quickGit) Branches(ctx context.Context, clone string) (map[task.Branch]task.SHA, error) {
	if g.forges[clone] == nil {
		return g.Client.Branches(ctx, clone)
	}
	return readRefs(filepath.Join(clone, ".git"), "refs/heads/"), nil
}

func (g *quickGit) RemoteBranches(ctx context.Context, clone string, remote task.Remote) (git.RemoteBranches, error) {
	repo := g.originOf(clone, remote)
	if repo == nil {
		return g.Client.RemoteBranches(ctx, clone, remote)
	}
	return git.RemoteBranches{Default: sim.Trunk, Tips: readRefs(repo.Dir(), "refs/heads/")}, nil
}

func (g *quickGit) Tracking(ctx context.Context, clone string, remote task.Remote, branch task.Branch) (task.SHA, error) {
	if g.originOf(clone, remote) != nil {
		if tip := tracked(clone, branch); tip != "" {
			return tip, nil
		}
	}
	return g.Client.Tracking(ctx, clone, remote, branch)
}

// Fetch starts git only if there is something to bring.
func (g *quickGit) Fetch(ctx context.Context, clone string, remote task.Remote, branch task.Branch) (task.SHA, error) {
	if repo := g.originOf(clone, remote); repo != nil {
		switch tip := repo.Tip(branch); tip {
		case "":
			return "", fmt.Errorf("branch %s was %w on %s", branch, fault.ErrNotFound, remote.Name)
		case tracked(clone, branch):
			return tip, nil
		}
	}
	return g.Client.Fetch(ctx, clone, remote, branch)
}

func tracked(clone string, branch task.Branch) task.SHA {
	return readRefs(filepath.Join(clone, ".git"), "refs/remotes/"+origin+"/")[branch]
}

// readRefs maps the names under a prefix to their commits. A ref in a file of its own wins over a packed one.
func readRefs(gitDir, prefix string) map[task.Branch]task.SHA {
	refs := map[task.Branch]task.SHA{}
	loose := os.DirFS(filepath.Join(gitDir, prefix))
	_ = fs.WalkDir(loose, ".", func(name string, _ fs.DirEntry, _ error) error {
		if content, err := fs.ReadFile(loose, name); err == nil && !strings.HasSuffix(name, ".lock") {
			refs[task.Branch(name)] = task.SHA(strings.TrimSpace(string(content)))
		}
		return nil
	})
	packed, _ := os.ReadFile(filepath.Join(gitDir, "packed-refs")) // there may be none
	for line := range strings.SplitSeq(string(packed), "\n") {
		if tip, name, under := strings.Cut(line, " "+prefix); under && refs[task.Branch(name)] == "" {
			refs[task.Branch(name)] = task.SHA(tip)
		}
	}
	return refs
}
