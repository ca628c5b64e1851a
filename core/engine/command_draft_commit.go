package engine

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"pablo/core/git"
	"pablo/core/handover"
	"pablo/core/lifecycle"
	"pablo/core/task"
	"pablo/core/text"
)

// largestFile is the most that GitHub takes, in bytes.
const largestFile = 100 << 20

// Changes lists what a draft with a message would commit, new files first, or returns the *UnfitFilesError that would stop it.
func (e *Engine) Changes(ctx context.Context, id task.ID) ([]git.Change, error) {
	o, err := e.look()
	if err != nil {
		return nil, err
	}
	t, err := o.withWorktree(ctx, id)
	if err != nil {
		return nil, err
	}
	status, err := o.Git.Status(ctx, t.Worktree)
	if err == nil {
		err = o.checkFiles(ctx, t, status.Changes)
	}
	if err != nil {
		return nil, err
	}
	return newFirst(status.Changes), nil
}

// newFirst puts first the files that are likeliest to be committed by mistake.
func newFirst(changes []git.Change) []git.Change {
	others := slices.DeleteFunc(slices.Clone(changes), func(change git.Change) bool { return change.Kind == git.New })
	return append(git.OfKind(changes, git.New), others...)
}

// checkFiles stops at what would do harm once pushed. What the user has staged is their choice.
func (o *operation) checkFiles(ctx context.Context, t task.Task, changes []git.Change) error {
	unstaged := slices.DeleteFunc(slices.Clone(changes), func(change git.Change) bool { return change.Staged || change.Kind == git.Deleted })
	if len(unstaged) == 0 {
		return nil
	}
	var unfit []handover.UnfitFile
	err := o.Git.ReadChanges(ctx, t.Worktree, unstaged, func(file git.ChangedFile) {
		if why := whyUnfit(file, t.Copied); why != "" {
			unfit = append(unfit, handover.UnfitFile{Path: file.Path, Why: why})
		}
	})
	if err != nil || len(unfit) == 0 {
		return err
	}
	return &handover.UnfitFilesError{Files: unfit}
}

func whyUnfit(file git.ChangedFile, copied task.Copies) string {
	switch {
	case file.Link != "":
		if path.IsAbs(file.Link) || !filepath.IsLocal(path.Join(path.Dir(file.Path), file.Link)) {
			return fmt.Sprintf("links to %s, which only this machine has", text.Line(file.Link))
		}
	case file.Size > largestFile && file.Filter != "lfs":
		return fmt.Sprintf("is %d MB, and the forge takes at most %d", file.Size>>20, largestFile>>20)
	case file.Kind == git.Modified, strings.Contains(file.Filter, "crypt"): // git-crypt and transcrypt commit it encrypted
	case text.SecretFile(file.Path), copied[file.Path] != "" && strings.Contains(path.Base(file.Path), ".env"):
		return "is named like a file of secrets"
	case text.HoldsSecret(file.Start):
		return "holds a private key or a token"
	}
	return ""
}

// commitAll commits every change and says which files that adds. It returns the new head.
func (o *operation) commitAll(ctx context.Context, t task.Task, request handover.Request) (task.SHA, error) {
	// Files may have come while the forge was asked.
	before, err := o.fitToHandOver(ctx, t, request)
	if err == nil {
		err = o.Git.CommitAll(ctx, t.Worktree, request.Message)
	}
	if err != nil {
		return "", err
	}
	after, err := o.Git.Status(ctx, t.Worktree)
	added := git.OfKind(before.Changes, git.New)
	if err != nil || len(added) == 0 || after.Head == before.Head {
		return after.Head, err
	}
	_, err = o.change(t.ID, func(s *lifecycle.Step) error {
		s.Notef("committed %s, which adds %s", after.Head.Short(), listChanges(added))
		return nil
	})
	return after.Head, err
}

// listChanges names every file, unless there are more than anyone would read.
func listChanges(changes []git.Change) string {
	const most = 100
	var paths []string
	for _, change := range changes[:min(len(changes), most)] {
		paths = append(paths, text.Line(change.Path))
	}
	if len(changes) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(paths, ", "), len(changes)-most)
	}
	return strings.Join(paths, ", ")
}

// tellLeftBehind is for a hook that changes files and passes, as a formatter may.
// They are not committed unseen, since the user may as well have been typing.
func (o *operation) tellLeftBehind(ctx context.Context, t task.Task) {
	status, err := o.Git.Status(ctx, t.Worktree)
	if err != nil || len(status.Changes) == 0 {
		return
	}
	o.warnf("%s changed during the draft, perhaps by a git hook, and that is not committed or pushed; look at it, and draft again", git.NameChanges(status.Changes))
}
