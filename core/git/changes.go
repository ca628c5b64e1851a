package git

import (
	"context"
	"fmt"
	"io"
	"slices"

	"pablo/core/english"
	"pablo/core/task"
	"pablo/core/text"
)

// OfKind lists the changes of one kind.
func OfKind(changes []Change, kind ChangeKind) []Change {
	return slices.DeleteFunc(slices.Clone(changes), func(change Change) bool { return change.Kind != kind })
}

// NameChanges names the first few changed files on one line.
func NameChanges(changes []Change) string {
	paths := make([]string, len(changes))
	for i, change := range changes {
		paths[i] = text.Line(change.Path)
	}
	return english.Some(paths)
}

// Status is the state of a worktree.
type Status struct {
	// Branch is empty when detached.
	Branch task.Branch
	Head   task.SHA
	// Operation names a rebase, merge, cherry-pick, revert, am or bisect in progress.
	Operation string
	// Changes is what CommitAll would commit.
	Changes []Change
	// Hidden describes work that no commit here would hold: edits to assume-unchanged or skip-worktree
	// files, and changes, stashes or unpushed commits inside submodules.
	Hidden []string
}

// MustBeOn refuses a worktree whose commits are not ready to be handed over as the task's branch.
func (s Status) MustBeOn(branch task.Branch, worktree string) error {
	switch conflicted := OfKind(s.Changes, Conflicted); {
	case s.Operation != "":
		return fmt.Errorf("a %s is in progress in %s; finish or abort it first", s.Operation, worktree)
	case len(conflicted) > 0:
		return fmt.Errorf("there are unresolved conflicts in %s; resolve them first", NameChanges(conflicted))
	case s.Branch != branch:
		return fmt.Errorf("%s is not on the task's branch; `git switch %s` there first", worktree, branch)
	}
	return nil
}

// Change is one path that differs from HEAD.
type Change struct {
	Path string
	Kind ChangeKind
	// From is the old path of one that is renamed.
	From string
	// Staged is set if the user has staged some of it.
	Staged bool
	// EditedSince is set if it has changed again after that.
	EditedSince bool
}

// Untracked reports whether git has not been told of the file.
func (c Change) Untracked() bool { return c.Kind == New && !c.Staged }

// ChangedFile is a change as it is on disk.
type ChangedFile struct {
	Change
	// Link is what a symbolic link points to.
	Link string
	Size int64
	// Start is the content, or the first megabytes of it.
	Start []byte
	// Filter names the one that git puts it through, such as lfs.
	Filter string
}

// ChangeKind is how a path differs.
type ChangeKind string

// New covers untracked and added files.
const (
	New        ChangeKind = "new"
	Modified   ChangeKind = "modified"
	Deleted    ChangeKind = "deleted"
	Renamed    ChangeKind = "renamed"
	Conflicted ChangeKind = "conflicted"
)

// Differ shows changes.
type Differ interface {
	// Diff writes what changed since the merge base with base: up to head, or if head is empty,
	// up to dir's working files, untracked ones included.
	Diff(ctx context.Context, dir string, base, head task.SHA, to io.Writer) error
}
