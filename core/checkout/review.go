package checkout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"pablo/core/git"
	"pablo/core/settings"
	"pablo/core/task"
	"pablo/core/text"
)

// ErrCommitGone is for a head that was replaced before it came to this machine.
var ErrCommitGone = errors.New("the forge no longer has it")

// Upstream asks git which repository a project's pull requests are in.
func (c *Checkouts) Upstream(ctx context.Context, project settings.Project) (task.Repo, error) {
	remotes, err := c.git.Remotes(ctx, project.Path, project.Repo)
	return remotes.Upstream.Repo, err
}

// FetchHead brings one of the heads that the task's pull request has had, unless the repository has it.
func (c *Checkouts) FetchHead(ctx context.Context, t task.Task, head task.SHA) error {
	clone := c.Clone(t)
	if has, err := c.git.HasCommit(ctx, clone, head); has || err != nil {
		return err
	}
	if _, err := c.git.FetchPull(ctx, clone, t.Remotes.Upstream, *t.PR); err != nil {
		return err
	}
	if has, err := c.git.HasCommit(ctx, clone, head); has || err != nil {
		return err
	}
	return fmt.Errorf("%s of %s cannot be fetched: %w", head.Short(), t.PR.Ref, ErrCommitGone)
}

// WriteChanges writes what the author has changed between two heads of a pull request, without what came with its base.
func (c *Checkouts) WriteChanges(ctx context.Context, t task.Task, from, to task.SHA, w io.Writer) error {
	if err := c.FetchHead(ctx, t, from); err != nil {
		return err
	}
	base, err := c.DiffBase(ctx, t)
	if err != nil {
		return err
	}
	return c.WriteSince(ctx, Current{c.Clone(t), to, to}, base, from, w)
}

// SinceReview sums up what has changed from the user's last review to the worktree's head.
func (c *Checkouts) SinceReview(ctx context.Context, t task.Task) (task.Changes, error) {
	changes := task.Changes{From: t.Reviewing.Since(), To: t.Reviewing.Head}
	if changes.From == "" {
		return task.Changes{}, nil
	}
	var patch strings.Builder
	err := c.WriteChanges(ctx, t, changes.From, changes.To, &patch)
	if errors.Is(err, ErrCommitGone) {
		changes.Unknown, err = true, nil
	}
	for _, file := range git.ParsePatch(patch.String()) {
		changes.Files = append(changes.Files, text.Line(cmp.Or(file.New, file.Old)))
	}
	return changes, err
}
