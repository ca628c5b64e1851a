package task

import "time"

// Discussion is everything written on a pull request. It is fetched when needed and never stored.
type Discussion struct {
	Body string
	// Closes are the issues that the forge has linked to the pull request.
	Closes   []IssueRef
	Reviews  []WrittenReview
	Threads  []Thread
	Comments []Comment
}

// WrittenReview is a review with its words.
type WrittenReview struct {
	Review
	Body string
}

// ThreadID is the forge's id of a thread.
type ThreadID string

// Thread is an inline conversation on one line of the diff.
type Thread struct {
	ID                 ThreadID
	Path               string
	Line               int
	Resolved, Outdated bool
	Comments           []Comment
}

// Comment is what someone wrote on an issue, a pull request or a line.
type Comment struct {
	Author Account
	At     time.Time
	Body   string
	// Review is the review that an inline comment came with.
	Review ReviewID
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
