package handover

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pablo/core/english"
	"pablo/core/git"
	"pablo/core/lifecycle"
	"pablo/core/task"
	"pablo/core/text"
)

// newFirst puts first the files that are likeliest to be committed by mistake.
func newFirst(changes []git.Change) []git.Change {
	others := slices.DeleteFunc(slices.Clone(changes), func(change git.Change) bool { return change.Kind == git.New })
	return append(git.OfKind(changes, git.New), others...)
}

// checkFiles stops at what would do harm once pushed. What the user has staged is their choice.
func (d *Drafter) checkFiles(ctx context.Context, t task.Task, changes []git.Change) error {
	unstaged := slices.DeleteFunc(slices.Clone(changes), func(change git.Change) bool {
		return change.Staged && !change.EditedSince || change.Kind == git.Deleted
	})
	if len(unstaged) == 0 {
		return nil
	}
	var unfit []UnfitFile
	largest := d.forge(t.Project, t.Host()).Limits().FileSize
	err := d.git.ReadChanges(ctx, t.Worktree, unstaged, func(file git.ChangedFile) {
		if why := whyUnfit(file, t.Copied, largest); why != "" {
			unfit = append(unfit, UnfitFile{Path: file.Path, Why: why})
		}
	})
	if err != nil || len(unfit) == 0 {
		return err
	}
	return &UnfitFilesError{Files: unfit}
}

func whyUnfit(file git.ChangedFile, copied task.Copies, largest int64) string {
	switch {
	case file.Link != "":
		return text.WhyLocalLink(file.Path, file.Link)
	case largest > 0 && file.Size > largest && file.Filter != "lfs":
		return fmt.Sprintf("is %d MB, and the forge takes at most %d", file.Size>>20, largest>>20)
	case file.Kind == git.Modified, strings.Contains(file.Filter, "crypt"): // git-crypt and transcrypt commit it encrypted
	default:
		why := text.WhySecret(file.Path, file.Start)
		if why == "" && copied[file.Path] != "" {
			return "is a copy of a file that only your own checkout has"
		}
		return why
	}
	return ""
}

// commitAll commits every change that is not to be left, and says which files that adds. It returns the new head.
func (d *Drafter) commitAll(ctx context.Context, t task.Task, request Request) (task.SHA, error) {
	// Files may have come while the forge was asked.
	before, err := d.checkWorktree(ctx, t, request)
	taken, left := request.split(before.Changes)
	var except []string
	for _, change := range left {
		except = append(except, change.Path)
		if change.From != "" {
			except = append(except, change.From)
		}
	}
	if err == nil {
		err = d.git.CommitAll(ctx, t.Worktree, request.Message, except...)
	}
	if err != nil {
		return "", err
	}
	after, err := d.git.Status(ctx, t.Worktree)
	added := git.OfKind(taken, git.New)
	if err != nil || len(added) == 0 || after.Head == before.Head {
		return after.Head, err
	}
	err = d.ledger.Record(t.ID, func(s *lifecycle.Step) {
		s.Notef("committed %s, which adds %s", after.Head.Short(), listChanges(added))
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

// tellLeftBehind names work that no commit here can hold, and what a hook has changed and passed, as a
// formatter may. That is not committed unseen, since the user may as well have been typing.
func (d *Drafter) tellLeftBehind(ctx context.Context, t task.Task, request Request) {
	status, err := d.git.Status(ctx, t.Worktree)
	if err != nil {
		return
	}
	if changed, _ := request.split(status.Changes); len(changed) > 0 {
		d.ledger.Warnf("%s changed during the draft, perhaps by a git hook, and that is not committed or pushed; look at it, and draft again", git.NameChanges(changed))
	}
	if len(status.Hidden) > 0 {
		d.ledger.Warnf("this is not in the %s: %s", t.Words().Pull, text.Line(english.Some(status.Hidden)))
	}
}

var errUnseenFiles = errors.New("more files have changed than you were shown; draft again to see them")

func allAmong(changes, shown []git.Change) bool {
	kinds := make(map[string]git.ChangeKind, len(shown))
	for _, change := range shown {
		kinds[change.Path] = change.Kind
	}
	return !slices.ContainsFunc(changes, func(change git.Change) bool { return kinds[change.Path] != change.Kind })
}

// SuggestedMessage is the commit message that a run of the commit writer has come up with.
func SuggestedMessage(run task.Run) (string, error) {
	if run.Status != task.RunDone {
		return "", errors.New("no message was written: " + run.Error)
	}
	// Models like to put a code fence around an answer.
	inside, closed := strings.CutSuffix(run.Report, "```")
	if _, body, multiline := strings.Cut(inside, "\n"); closed && multiline && strings.HasPrefix(inside, "```") {
		return strings.TrimSpace(body), nil
	}
	return run.Report, nil
}
