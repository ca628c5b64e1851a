package workflow

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"pablo/core/git"
	"pablo/core/task"
)

// Authored is a commit, as far as it says whose work a branch is.
type Authored struct {
	By      git.Person
	Subject string
	// CoAuthored is set if it has a Co-authored-by trailer.
	CoAuthored bool
}

// isSuggestion knows the messages that forges give to a review's suggestion when it is applied.
func (a Authored) isSuggestion() bool {
	words := strings.Fields(a.Subject)
	return len(words) > 2 && words[0] == "Apply" && (strings.HasPrefix(words[1], "suggestion") || words[2] == "suggestion(s)") ||
		len(words) == 2 && words[0] == "Update" && a.CoAuthored
}

// Authorship is whose a branch's own commits are. Those of bots are nobody's, and so are other people's suggestions.
type Authorship struct {
	Mine int
	// Others has an address for each of the other commits.
	Others []string
}

// CountAuthors sorts a task's commits into the user's and other people's. user are the identities that git knows.
func CountAuthors(t task.Task, user []git.Person, commits []Authored) (count Authorship) {
	for _, commit := range commits {
		if commit.By.IsUser(t, user) {
			count.Mine++
		} else if !commit.By.IsBot() && !commit.isSuggestion() {
			count.Others = append(count.Others, commit.By.Email)
		}
	}
	return count
}

// MustBeMostlyMine returns an *Obstacle for a branch that is mostly other people's commits.
// Taking its pull request over changes nothing, since a team's release comes from such a branch too.
func (a Authorship) MustBeMostlyMine(t task.Task) error {
	if len(a.Others) <= a.Mine {
		return nil
	}
	obstacle := neverRewritten(t, fmt.Sprintf("is mostly other people's commits (%d of %d, by %s; a .mailmap can say that an address is yours)",
		len(a.Others), len(a.Others)+a.Mine, ListPaths(slices.Compact(slices.Sorted(slices.Values(a.Others))))))
	obstacle.Lasting = true
	return obstacle
}

func neverRewritten(t task.Task, since string) *Obstacle {
	return &Obstacle{Why: fmt.Sprintf("%s %s, so pablo never rewrites it; merge its base into it yourself", t.RemoteBranch(), since)}
}

// MustBeUnused returns an *Obstacle for a branch that the settings or the forge show other people to rely on.
// If the forge cannot be asked, its error is no obstacle.
func (l Lander) MustBeUnused(ctx context.Context, t task.Task) error {
	why, err := l.WhyUsed(ctx, t)
	if why != "" {
		return neverRewritten(t, why)
	}
	return err
}

// WhyUsed says how other people rely on a task's branch, as in "is protected". It is empty if they do not.
func (l Lander) WhyUsed(ctx context.Context, t task.Task) (string, error) {
	if l.IsProjectBase(t.RemoteBranch()) {
		return "is the project's base", nil
	}
	use, err := l.BranchUse(ctx, t.Remotes.Push.Repo, t.RemoteBranch())
	switch {
	case err != nil:
		return "", fmt.Errorf("the forge could not say whether other people rely on %s: %w", t.RemoteBranch(), err)
	case use.Default:
		return "is the default branch", nil
	case use.Protected:
		return "is protected", nil
	case len(use.BaseOf) > 0:
		return fmt.Sprintf("is the base of somebody else's %s, %s", t.Words().Pull, use.BaseOf[0]), nil
	}
	return "", nil
}

// MustNotBeShared returns an *Obstacle if a pushed branch is not the user's alone to rewrite. Its own
// commits are those under tip and under none of outside.
func (l Lander) MustNotBeShared(ctx context.Context, t task.Task, tip task.SHA, outside ...task.SHA) error {
	if err := l.MustBeUnused(ctx, t); err != nil {
		return err
	}
	authors, err := l.Git.Authors(ctx, t.Clone, tip, outside...)
	if err != nil {
		return err
	}
	user, err := l.Git.Identities(ctx, t.Clone)
	if err != nil {
		return err
	}
	return CountAuthors(t, user, authors).MustBeMostlyMine(t)
}
