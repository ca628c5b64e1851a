package forge

import (
	"context"
	"strings"

	"pablo/core/task"
	"pablo/core/text"
)

// Labeler helps to fill a pull request in. On a forge that is none, pablo sets no label and suggests no reviewer.
type Labeler interface {
	// DraftOptions says what a pull request of the user's in a repository can be given.
	DraftOptions(ctx context.Context, repo task.Repo) (DraftOptions, error)
	// AddLabels keeps those that the pull request has, and is safe to repeat.
	AddLabels(ctx context.Context, pull task.PullRequest, labels []Label) error
}

// DraftOptions are what the user chooses from on handing work over.
type DraftOptions struct {
	User task.Login
	// Labels are all of the repository's.
	Labels []Label
	// Reviewers has a person once for each of the user's recent pull requests there that they reviewed. It has no bot, nor the user.
	Reviewers []task.Login
	// OwnerFiles are the paths at which the forge looks for CODEOWNERS, in its order.
	OwnerFiles []string
	// OwnerRegexps is set if that file holds regular expressions, of which all that match count, and not patterns as in .gitignore.
	OwnerRegexps bool
}

// Label is one that a repository has.
type Label struct{ ID, Name string }

// NotAskedError names the reviewers whom the forge does not let the user ask. The others have been asked.
type NotAskedError struct{ Reviewers []task.Login }

func (e *NotAskedError) Error() string {
	return strings.Join(text.Strings(e.Reviewers), " and ") + " cannot be asked to review in this repository"
}
