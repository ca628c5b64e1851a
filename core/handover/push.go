package handover

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"pablo/core/english"
	"pablo/core/fault"
	"pablo/core/git"
	"pablo/core/lifecycle"
	"pablo/core/task"
	"pablo/core/text"
	"pablo/core/workflow/rebase"
)

// remembered bounds the commits of one kind that a handover sets aside as old heads.
const remembered = 20

// push replaces the user's own earlier commits, and others only with overwrite.
// It returns the commits that a lagging forge might still show as the head.
func (d *Drafter) push(ctx context.Context, t task.Task, head task.SHA, overwrite bool) (before []task.SHA, _ error) {
	clone := d.checkouts.Clone(t)
	push := git.Push{Dir: t.Worktree, Remote: t.Remotes.Push, Local: t.Branch, Branch: t.RemoteBranch(), Commit: head}
	theirs, err := d.git.Fetch(ctx, clone, push.Remote, push.Branch)
	if errors.Is(err, fault.ErrNotFound) {
		return nil, d.git.Push(ctx, push)
	}
	if err != nil {
		return nil, err
	}
	if theirs == head {
		d.worktrees.SetUpstream(ctx, t)
		return d.EarlierHeads(ctx, t, head)
	}
	replaced, err := d.git.Commits(ctx, clone, theirs, head)
	if err != nil {
		return nil, err
	}
	var lost loss
	if len(replaced) > 0 {
		lost, err = d.lossOf(ctx, t, theirs, head)
		if err == nil && !overwrite {
			err = d.mayReplace(ctx, t, theirs, head, lost)
		}
		if err != nil {
			return nil, err
		}
		push.Lease = theirs
	}
	before = []task.SHA{theirs}
	for _, commit := range replaced[:min(len(replaced), remembered)] {
		before = append(before, commit.SHA)
	}
	if err := d.git.Push(ctx, push); err != nil || len(lost.commits) == 0 {
		return before, err
	}
	err = d.ledger.Record(t.ID, func(s *lifecycle.Step) {
		s.Notef("overwrote %s, as you asked; %s/%s was at %s", nameCommits(lost.commits), push.Remote.Name, push.Branch, theirs.Short())
	})
	return before, err
}

// mayReplace refuses a forced push that loses work, empties the pull request, or rewrites a branch on which other people build.
func (d *Drafter) mayReplace(ctx context.Context, t task.Task, theirs, head task.SHA, lost loss) error {
	if len(lost.commits) > 0 {
		return lost.refusal(t)
	}
	clone := d.checkouts.Clone(t)
	if base, err := d.git.Tracking(ctx, clone, t.Remotes.Upstream, t.Base); err == nil && t.HasOpenPR() {
		if empty, _ := d.git.Contains(ctx, clone, base, head); empty {
			return fmt.Errorf("%s has no commit beyond %s, so this would empty %s, which closes it; `git reset --keep %s` brings its work back, or `pablo draft %d --overwrite` pushes all the same",
				t.Branch, t.Base, t.PR.Ref, theirs.Short(), t.ID)
		}
	}
	why, err := d.branches.Lander(t.Project).WhyUsed(ctx, t)
	if why == "" {
		return err
	}
	remote, branch := t.Remotes.Push.Name, t.RemoteBranch()
	return fmt.Errorf("this would rewrite %s/%s, which %s; take its commits in with `git pull --no-rebase %[1]s %[2]s` and try again, or rewrite it with `pablo draft %[4]d --overwrite`",
		remote, branch, why, t.ID)
}

// EarlierHeads is what Push would have returned, for a head that was pushed by hand or by a try that was cut off.
func (d *Drafter) EarlierHeads(ctx context.Context, t task.Task, head task.SHA) ([]task.SHA, error) {
	if !t.HasOpenPR() || t.PR.Head == head {
		return nil, nil
	}
	clone := d.checkouts.Clone(t)
	dropped, err := d.git.Dropped(ctx, clone, head, rebase.BaseHistory{Remote: t.Remotes.Push, Branch: t.RemoteBranch(), Mine: true})
	if err != nil {
		return nil, err
	}
	base, _ := d.git.Tracking(ctx, clone, t.Remotes.Upstream, t.Base) // it only shortens the walk
	added, err := d.git.Commits(ctx, clone, head, t.PR.Head, base)
	earlier := slices.Clip(dropped[:min(len(dropped), remembered)])
	for _, commit := range added[:min(len(added), remembered)] {
		earlier = append(earlier, commit.SHA)
	}
	return earlier, err
}

// loss is what a push would take from the remote that is not the user's to drop.
type loss struct {
	commits    []git.Replaced
	what, cure string
}

func (l loss) refusal(t task.Task) error {
	return fmt.Errorf("this would drop %s from %s/%s: %s; %s and try again, or drop it with `pablo draft %d --overwrite`",
		l.what, t.Remotes.Push.Name, t.RemoteBranch(), nameCommits(l.commits), l.cure, t.ID)
}

func (d *Drafter) lossOf(ctx context.Context, t task.Task, theirs, head task.SHA) (loss, error) {
	clone := d.checkouts.Clone(t)
	held, err := d.git.EverHeld(ctx, clone, t.Branch, theirs)
	// The user's push wins over a rebase of pablo's that their worktree could not follow.
	if last := t.Sync.Last; err == nil && !held && last != nil && last.To == theirs {
		theirs = last.From
		held, err = d.git.EverHeld(ctx, clone, t.Branch, theirs)
	}
	if err != nil {
		return loss{}, err
	}
	var onBase []task.SHA
	if held { // the user has chosen to leave these behind, and the base keeps them
		base, err := d.git.Fetch(ctx, clone, t.Remotes.Upstream, t.Base)
		if err != nil && !errors.Is(err, fault.ErrNotFound) {
			return loss{}, err
		}
		onBase = []task.SHA{base, t.ForkPoint.Commit}
	}
	unmatched, err := d.git.Unmatched(ctx, t.Worktree, theirs, head, onBase...)
	if err == nil {
		err = d.branches.MarkMine(ctx, t, unmatched)
	}
	if err != nil {
		return loss{}, err
	}
	lost := loss{what: "somebody else's work", cure: "bring it back with `git cherry-pick`"}
	if !held {
		lost.what, lost.cure = "work that your branch has never held", fmt.Sprintf("take it in with `git pull --rebase %s %s`", t.Remotes.Push.Name, t.RemoteBranch())
	}
	for _, commit := range unmatched {
		mayDrop := commit.Mine
		if mayDrop && !held { // it may come from another of the user's machines
			mayDrop, err = d.git.EverHeld(ctx, clone, t.Branch, commit.SHA)
			if err != nil {
				return loss{}, err
			}
		}
		if !mayDrop {
			lost.commits = append(lost.commits, commit)
		}
	}
	return lost, nil
}

func nameCommits(commits []git.Replaced) string {
	names := make([]string, len(commits))
	for i, commit := range commits {
		by := commit.Author.Name
		if i := slices.IndexFunc(commit.Versions, func(v git.Version) bool { return v.Committer.Name != by }); i >= 0 {
			by += ", committed by " + commit.Versions[i].Committer.Name
		}
		names[i] = fmt.Sprintf("%s (%s, by %s)", commit.SHA.Short(), text.Line(commit.Subject), text.Line(by))
	}
	return text.MaskSecrets(english.Some(names))
}
