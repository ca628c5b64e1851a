package task

import (
	"slices"
	"time"
)

// Discussion is everything written on a pull request. It is stored apart from its task, which every view reads.
type Discussion struct {
	Body string `json:"-"`
	// Closes are the issues that the forge has linked to the pull request.
	Closes   []IssueRef      `json:"-"`
	Reviews  []WrittenReview `json:"reviews,omitempty"`
	Threads  []Thread        `json:"threads,omitempty"`
	Comments []Comment       `json:"comments,omitempty"`
	// PendingReview is set while the user has begun a review on the forge, and not submitted it.
	PendingReview bool `json:"pending_review,omitempty"`
}

// WrittenReview is a review with its words.
type WrittenReview struct {
	Review
	Body string `json:"body,omitempty"`
	// Commit is the one that it is of, unless that is gone.
	Commit SHA `json:"commit,omitempty"`
}

// Comment is the review's text, as a part of the conversation.
func (r WrittenReview) Comment() Comment {
	return Comment{ID: CommentID(r.ID), Author: r.Author, At: r.At, Body: r.Body, Review: r.ID}
}

// ThreadID is the forge's id of a thread.
type ThreadID string

// Thread is an inline conversation on some lines of the diff.
type Thread struct {
	ID   ThreadID `json:"id"`
	Path string   `json:"path"`
	// Line is the last of its lines, or zero for a whole file. StartLine is set if there are several.
	Line      int `json:"line,omitempty"`
	StartLine int `json:"start_line,omitempty"`
	// Commit is the one in which the lines are counted, on a forge that does not move them along with the head.
	Commit SHA `json:"commit,omitempty"`
	// OnBase is set if the lines are the base's, which the pull request removes.
	OnBase bool `json:"on_base,omitempty"`
	// Code is the lines of the diff that end at Line, as they were at the first comment. Each begins with +, - or a space.
	Code     string    `json:"code,omitempty"`
	Resolved bool      `json:"resolved,omitempty"`
	Outdated bool      `json:"outdated,omitempty"`
	Comments []Comment `json:"comments"`
	// InText is set if the forge has it only as part of a review's text, so that people answer it elsewhere.
	InText bool `json:"in_text,omitempty"`
	// Unresolvable says why pablo cannot resolve it, and what the user can do, if the forge knows that beforehand.
	Unresolvable string `json:"unresolvable,omitempty"`
}

// CommentID is the forge's id of a comment.
type CommentID string

// Comment is what someone wrote on an issue, a pull request or a line.
type Comment struct {
	// ID is empty on an issue.
	ID     CommentID `json:"id,omitempty"`
	Author Account   `json:"author"`
	At     time.Time `json:"at"`
	Body   string    `json:"body"`
	// Review is the review that an inline comment came with.
	Review ReviewID `json:"review,omitempty"`
}

// Remark is the beginning of something that a person said, and that needs an answer.
type Remark struct {
	Author Account   `json:"author"`
	At     time.Time `json:"at"`
	Text   string    `json:"text"`
	// Place is a thread's file and line.
	Place string `json:"place,omitempty"`
	// Review is the one that it came with, if any.
	Review ReviewID `json:"review,omitempty"`
	// InResolved is its thread, if that was resolved before it was written.
	InResolved ThreadID `json:"in_resolved,omitempty"`
}

// OpenThreads lists the threads that are not resolved.
func (d Discussion) OpenThreads() (open []ThreadID) {
	for _, thread := range d.Threads {
		if !thread.Resolved {
			open = append(open, thread.ID)
		}
	}
	return open
}

// ReadAfter gives a fresh pull request what pablo had read of its discussion before, which tells what is new in it.
func (p PullRequest) ReadAfter(known PullRequest) PullRequest {
	p.OpenThreads, p.Unanswered, p.ThreadsRead, p.Unheard = known.OpenThreads, known.Unanswered, known.ThreadsRead, known.Unheard
	return p
}

// Written is the discussion that came with the pull request, if any did.
func (p PullRequest) Written() Discussion {
	if p.Discussion == nil {
		return Discussion{}
	}
	return *p.Discussion
}

// WithResolved is the pull request once a thread is resolved.
func (p PullRequest) WithResolved(id ThreadID) PullRequest {
	talk := p.Written()
	talk.Threads = slices.Clone(talk.Threads)
	for i, thread := range talk.Threads {
		talk.Threads[i].Resolved = thread.Resolved || thread.ID == id
	}
	p.Discussion, p.OpenThreads = &talk, talk.OpenThreads()
	return p
}
