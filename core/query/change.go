package query

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"pablo/core/agent"
	"pablo/core/checkout"
	"pablo/core/git"
	"pablo/core/task"
)

const (
	// longestChange is about 150,000 lines.
	longestChange = 8 << 20
	// startOfChange is several screens.
	startOfChange = 64 << 10
)

// Range is a part of a task's change.
type Range string

// The ranges. With none, a reviewer who has been here before gets what is new to them, and anybody else the whole.
const (
	WholeChange Range = "whole change"
	NotPushed   Range = "not pushed"
	SinceReview Range = "since the review"
)

// Change is a task's code, for reading.
type Change struct {
	// Range is the one that was read, of the Ranges that the task has.
	Range  Range
	Ranges []Range
	// Commit is the one that is shown. It is empty for the worktree's files.
	Commit task.SHA
	// Files are cleaned and masked. Of a very long change, the last have no lines.
	Files     []git.FilePatch
	Generated []string
	// Head is the pull request's, in which the forge counts the lines of threads.
	Head task.SHA
	// Anchors begin with the commit that a comment would be on.
	Anchors []Anchor
	// Partial is set on the start of a long change, which has no Generated or Anchors.
	Partial bool
}

// Anchor relates the lines of a commit to those that are shown.
type Anchor struct {
	Commit task.SHA
	Shifts []git.FilePatch
}

// Place is the shown file and line that a thread is on. The line is zero if it is not there any more, or is one of the base.
func (c Change) Place(thread task.ThreadView) (path string, line int) {
	commit := c.Head
	if thread.Kind == task.OnlyDraft {
		commit = thread.Draft.Commit
	}
	i := slices.IndexFunc(c.Anchors, func(a Anchor) bool { return a.Commit == commit })
	if i < 0 || thread.Outdated || thread.OnBase || thread.Line == 0 {
		return thread.Path, 0
	}
	path, line, found := git.Carry(c.Anchors[i].Shifts, thread.Path, thread.Line)
	if !found {
		line = 0
	}
	return cmp.Or(path, thread.Path), line
}

// CommentOn begins a draft on a shown line, which has these numbers before and after the change.
func (c Change) CommentOn(path string, before, after int) (task.DraftComment, error) {
	switch {
	case c.Partial:
		return task.DraftComment{}, errors.New("the diff is still being read; try again")
	case len(c.Anchors) == 0:
		return task.DraftComment{}, errors.New("git could not tell which commit has that line")
	}
	anchor := c.Anchors[0]
	draft := task.DraftComment{Commit: anchor.Commit, Path: path, Line: before, OnBase: after == 0}
	committed := true
	switch {
	case !draft.OnBase:
		draft.Path, draft.Line, committed = git.Carry(git.Reversed(anchor.Shifts), path, after)
	case c.Range != WholeChange: // only there is it counted as the forge counts it
		return draft, errors.New("a removed line can have a comment only in the whole change")
	case git.Touches(anchor.Shifts, path):
		return draft, errors.New("commit your edits to that file before you comment on a removed line")
	}
	if !committed {
		return draft, errors.New("that line is not committed yet, so it cannot have a comment")
	}
	return draft, nil
}

// Change reads a range of the task's code. It uses the network only for commits that this machine lacks.
// While a long one is being read, early gets its start.
func (q *Queries) Change(ctx context.Context, t task.Task, wanted Range, early func(Change)) (Change, error) {
	now, err := q.checkouts.Current(ctx, t)
	if err != nil {
		return Change{}, err
	}
	base, err := q.checkouts.KnownBase(ctx, t)
	if err != nil {
		return Change{}, err
	}
	change := Change{Range: WholeChange, Ranges: []Range{WholeChange}, Commit: now.Commit}
	var pushed task.SHA
	if now.Commit == "" {
		pushed = q.checkouts.Pushed(ctx, t)
	}
	if pushed != "" {
		change.Ranges = append(change.Ranges, NotPushed)
	}
	reviewed := q.lastReviewed(t)
	if reviewed != "" {
		change.Ranges = append(change.Ranges, SinceReview)
	}
	if wanted == "" && t.Reviewing.Since() != "" && !t.Reviewing.Changes.Unknown {
		wanted = SinceReview
	}
	if slices.Contains(change.Ranges, wanted) {
		change.Range = wanted
	}
	start := &startWriter{full: func(patch string) {
		early(Change{Range: change.Range, Ranges: change.Ranges, Commit: change.Commit, Files: git.ParsePatch(patch), Partial: true})
	}}
	patch, err := q.patch(t, longestChange, start, func(w io.Writer) error {
		switch change.Range {
		case NotPushed:
			return q.checkouts.WriteUnpushed(ctx, t, now, base, pushed, w)
		case SinceReview:
			if err := q.checkouts.FetchHead(ctx, t, reviewed); err != nil {
				return fmt.Errorf("the reviewed commit %w", err)
			}
			return q.checkouts.WriteSince(ctx, now, base, reviewed, w)
		default:
			return q.checkouts.WriteWhole(ctx, now, base, w)
		}
	})
	change.Files = git.ParsePatch(patch)
	change.Generated = q.checkouts.Generated(ctx, t, base, change.Files)
	if t.PR != nil {
		change.Head, change.Anchors = t.PR.Head, q.anchors(ctx, now, t.PR.Head)
	}
	return change, err
}

// startWriter hands over the first lines of what is written, if there are more.
type startWriter struct {
	full func(string)
	text []byte
}

func (s *startWriter) Write(p []byte) (int, error) {
	if len(s.text) < startOfChange {
		s.text = append(s.text, p...)
		if len(s.text) >= startOfChange {
			s.full(string(s.text[:bytes.LastIndexByte(s.text[:startOfChange], '\n')+1]))
		}
	}
	return len(p), nil
}

// lastReviewed is the commit of the user's last review if they are the reviewer, and else of the last by a person.
func (q *Queries) lastReviewed(t task.Task) (commit task.SHA) {
	if t.IsReview() || t.PR == nil {
		return t.Reviewing.Last.Commit
	}
	discussion, _ := q.ledger.Discussion(t.ID) // the rest can be read without it
	if discussion == nil {
		return ""
	}
	for _, review := range discussion.Reviews {
		if !review.Reply && !review.Author.Bot && review.Author.Login != t.PR.Author.Login {
			commit = cmp.Or(review.Commit, commit)
		}
	}
	return commit
}

// anchors leaves out a head that has not been fetched, whose threads then have no line.
func (q *Queries) anchors(ctx context.Context, now checkout.Current, head task.SHA) (anchors []Anchor) {
	for _, commit := range slices.Compact([]task.SHA{now.Tip, head}) {
		shifts, err := q.checkouts.Shifts(ctx, now, commit)
		if err != nil {
			break
		}
		anchors = append(anchors, Anchor{commit, shifts})
	}
	return anchors
}

// patch is cleaned and masked. Of a longer one it is the start. tee gets it as it comes.
func (q *Queries) patch(t task.Task, limit int, tee io.Writer, write func(io.Writer) error) (string, error) {
	excerpt := agent.NewHeadExcerpter(limit)
	masked := q.checkouts.Masker(t).PatchWriter(io.MultiWriter(excerpt, tee))
	err := errors.Join(write(masked), masked.Close())
	return excerpt.String(), err
}

// FetchBase reports whether a Change that was read before now would differ, since its base was out of date.
func (q *Queries) FetchBase(ctx context.Context, t task.Task) (moved bool, _ error) {
	known, knownErr := q.checkouts.KnownBase(ctx, t)
	fresh, err := q.checkouts.DiffBase(ctx, t)
	return known != fresh, cmp.Or(knownErr, err)
}
