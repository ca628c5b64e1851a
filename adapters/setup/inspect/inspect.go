// Package inspect gathers the signs from which a new project's settings are proposed.
package inspect

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pablo/adapters/git"
	"pablo/adapters/machine/proc"
	"pablo/core/forge"
	"pablo/core/setup"
	"pablo/core/task"
)

const (
	networkPatience = 20 * time.Second
	pullsSampled    = 10
)

// Inspector looks at repositories and changes nothing.
type Inspector struct {
	Git     *git.Client
	Forges  map[task.Forge]forge.Forge
	ForgeAt forge.Finder
	// Programs are the trackers' CLIs.
	Programs map[task.Tracker]string
}

// Repository is what was found.
type Repository struct {
	Clone   string
	Remotes task.Remotes
	// Default is the remote's default branch, if it could be asked.
	Default task.Branch
	Signs   setup.Signs
	// Unseen says what could not be looked at, and why.
	Unseen []error
}

// Inspect fails only if the folder is in no repository with a remote. want, if set, names the upstream.
func (in Inspector) Inspect(ctx context.Context, dir string, want task.Repo) (Repository, error) {
	location, err := in.Git.Locate(ctx, dir)
	if err != nil {
		return Repository{}, err
	}
	r := Repository{Clone: location.Clone}
	r.Remotes, err = in.Git.Remotes(ctx, r.Clone, want)
	if err != nil {
		return r, err
	}
	r.Signs.Forge = in.ForgeAt.Kind("", r.Remotes.Upstream.Repo.Host)
	for tracker, program := range in.Programs {
		if _, err := proc.Find(program); err == nil {
			r.Signs.Trackers = append(r.Signs.Trackers, tracker)
		}
	}
	r.saw("its files", in.files(ctx, &r))
	r.saw("its branches", in.branches(ctx, &r))
	ctx, cancel := context.WithTimeout(ctx, networkPatience)
	defer cancel()
	r.saw("its checks", in.checks(ctx, &r))
	return r, nil
}

func (r *Repository) saw(what string, err error) {
	if err != nil {
		r.Unseen = append(r.Unseen, fmt.Errorf("could not look at %s: %w", what, err))
	}
}

func (in Inspector) files(ctx context.Context, r *Repository) error {
	if location, err := in.Git.Locate(ctx, r.Clone); err != nil || location.Worktree == "" {
		return err // a bare repository has none
	}
	entries, err := os.ReadDir(r.Clone)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		r.Signs.Files = append(r.Signs.Files, entry.Name())
	}
	matching := func(patterns string) ([]string, error) {
		out, err := in.Git.Run(ctx, r.Clone, "ls-files", "-z", "--others", "--ignored", "--directory", patterns)
		return strings.FieldsFunc(out, func(c rune) bool { return c == 0 }), err
	}
	r.Signs.Ignored, err = matching("--exclude-standard")
	if err != nil || !slices.Contains(r.Signs.Files, ".worktreeinclude") {
		return err
	}
	wanted, err := matching("--exclude-from=" + filepath.Join(r.Clone, ".worktreeinclude"))
	// A copy of a file that is not ignored would be committed by mistake.
	r.Signs.Included = slices.DeleteFunc(wanted, func(path string) bool {
		return !slices.ContainsFunc(r.Signs.Ignored, func(ignored string) bool {
			return path == ignored || strings.HasSuffix(ignored, "/") && strings.HasPrefix(path, ignored)
		})
	})
	return err
}

func (in Inspector) branches(ctx context.Context, r *Repository) error {
	out, err := in.Git.Run(ctx, r.Clone, "for-each-ref", "--sort=-committerdate", "--count=200", "--format=%(refname)", "refs/heads", "refs/remotes")
	for name := range strings.FieldsSeq(out) {
		r.Signs.Branches = append(r.Signs.Branches, task.Branch(name))
	}
	return err
}

func (in Inspector) checks(ctx context.Context, r *Repository) error {
	upstream, ask := r.Remotes.Upstream, in.Forges[r.Signs.Forge]
	remote, err := in.Git.RemoteBranches(ctx, r.Clone, upstream)
	if err != nil || remote.Default == "" {
		return err
	}
	r.Default = remote.Default
	r.Signs.Checks, err = ask.BranchChecks(ctx, upstream.Repo, r.Default)
	if err != nil {
		return err
	}
	mine, err := ask.Mine(ctx, upstream.Repo.Host, []task.Repo{upstream.Repo})
	if err != nil || len(mine) == 0 {
		return err
	}
	var refs []task.PullRef
	for _, pull := range mine[:min(len(mine), pullsSampled)] {
		refs, r.Signs.Branches = append(refs, pull.Ref), append(r.Signs.Branches, pull.Branch)
	}
	pulls, err := ask.Fetch(ctx, upstream.Repo.Host, refs)
	for _, pull := range pulls {
		r.Signs.Checks, err = append(r.Signs.Checks, pull.Value.Checks...), errors.Join(err, pull.Err)
	}
	return err
}
