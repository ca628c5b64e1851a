package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"

	"pablo/core/git"
	"pablo/core/task"
)

// pastGit serves the days before the cockpit opens. Nobody but the story has touched the repositories yet,
// so it leaves out the many looks that keep a person's work safe, and makes each change in one step.
type pastGit struct {
	*quickGit

	mu        sync.Mutex
	worktrees map[string]*pastWorktree
}

type pastWorktree struct {
	git.NewWorktree
	changes []git.Change
}

func (g *pastGit) worktree(path string) (pastWorktree, bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if worktree := g.worktrees[path]; worktree != nil {
		return *worktree, true
	}
	return pastWorktree{}, false
}

// setChanges stands in for looking at the files.
func (g *pastGit) setChanges(path string, changes []git.Change) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.worktrees[path].changes = changes
}

func (*pastGit) CheckBranchName(context.Context, task.Branch) error { return nil }

// Diff is evidence for agents, and the simulated one reads none.
func (*pastGit) Diff(context.Context, string, task.SHA, task.SHA, io.Writer) error { return nil }

func (g *pastGit) AddWorktree(ctx context.Context, worktree git.NewWorktree) error {
	_, err := g.Run(ctx, worktree.Clone, "worktree", "add", "--quiet", "-b", string(worktree.Branch), worktree.Path, string(worktree.From))
	g.mu.Lock()
	defer g.mu.Unlock()
	g.worktrees[worktree.Path] = &pastWorktree{NewWorktree: worktree}
	return err
}

func (g *pastGit) Locate(ctx context.Context, dir string) (git.Location, error) {
	if worktree, made := g.worktree(dir); made {
		return git.Location{Clone: worktree.Clone, Worktree: dir}, nil
	}
	return g.quickGit.Locate(ctx, dir)
}

func (g *pastGit) Worktrees(_ context.Context, clone string) ([]git.Worktree, error) {
	tips := readRefs(filepath.Join(clone, ".git"), "refs/heads/")
	g.mu.Lock()
	defer g.mu.Unlock()
	var worktrees []git.Worktree
	for path, worktree := range g.worktrees {
		if worktree.Clone == clone {
			worktrees = append(worktrees, git.Worktree{Path: path, Branch: worktree.Branch, Head: tips[worktree.Branch]})
		}
	}
	return worktrees, nil
}

func (g *pastGit) Status(ctx context.Context, path string) (git.Status, error) {
	worktree, _ := g.worktree(path)
	tips, err := g.Branches(ctx, worktree.Clone)
	return git.Status{Branch: worktree.Branch, Head: tips[worktree.Branch], Changes: worktree.changes}, err
}

func (g *pastGit) CommitAll(ctx context.Context, path, message string, _ ...string) error {
	g.setChanges(path, nil)
	_, err := g.Run(ctx, path, "add", "--all")
	if err == nil {
		_, err = g.Run(ctx, path, "commit", "--quiet", "--message", message)
	}
	return err
}

// Push copies no object: the forge's repository borrows those of the clone.
func (g *pastGit) Push(_ context.Context, push git.Push) error {
	worktree, _ := g.worktree(push.Dir)
	forge, gitDir := g.forges[worktree.Clone].Dir(), filepath.Join(worktree.Clone, ".git")
	config, err := os.ReadFile(filepath.Join(gitDir, "config"))
	if err != nil {
		return err
	}
	for path, content := range map[string]string{
		filepath.Join(forge, "objects", "info", "alternates"):                 filepath.Join(gitDir, "objects"),
		filepath.Join(forge, "refs", "heads", string(push.Branch)):            string(push.Commit),
		filepath.Join(gitDir, "refs", "remotes", origin, string(push.Branch)): string(push.Commit),
		filepath.Join(gitDir, "config"):                                       fmt.Sprintf("%s[branch %q]\n\tremote = %s\n\tmerge = refs/heads/%s", config, push.Local, origin, push.Branch),
	} {
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content+"\n"), 0o600))
	}
	return err
}
