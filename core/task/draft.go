package task

import (
	"hash/crc32"
	"slices"
)

// LongestComment is the most characters in a draft. It is GitHub's limit, which is the lowest among the forges.
const LongestComment = 65536

// DraftComment is something that the user may yet say on a pull request. It stays on this machine until they send it.
type DraftComment struct {
	// ID is that of the thread which it answers. A draft that answers nothing is given one when it is first kept.
	ID ShortID `json:"id"`
	// Pull is the number of the pull request that it is for, which another may have replaced since.
	Pull int `json:"pull,omitempty"`
	// Thread is the forge's id of an inline thread. It is filled in when the draft is kept.
	Thread ThreadID `json:"thread,omitempty"`
	// Path and Line are where it begins a new thread.
	Path string `json:"path,omitempty"`
	Line int    `json:"line,omitempty"`
	// OnBase is set if Line is counted in the base, and the change removes it.
	OnBase bool `json:"on_base,omitempty"`
	// Verdict makes it the text of a review.
	Verdict ReviewState `json:"verdict,omitempty"`
	// Text may be empty if the draft resolves, or has a verdict.
	Text    string `json:"text,omitempty"`
	Resolve bool   `json:"resolve,omitempty"`

	// By is the agent that wrote it, if one did.
	By Agent `json:"by,omitempty"`
	// Commit is the local commit that it speaks of. For a new thread, it is the one in which Line was counted.
	Commit SHA `json:"commit,omitempty"`
	// Seen are the comments that its writer had before them. Any other in its thread is newer than the draft,
	// and any other by the user with the same text is the draft itself.
	// If it is nil when the draft is kept, it is taken to be all that there are.
	Seen []CommentID `json:"seen,omitempty"`
	// Read has a checksum of each comment that it answers, as its writer saw it.
	Read map[CommentID]uint32 `json:"read,omitempty"`
	// Tried is set once it has been given to the forge, unless that is known to have failed.
	Tried bool `json:"tried,omitempty"`
}

// Missed says what a comment's author has done that the draft's writer has not seen, if anything.
func (d DraftComment) Missed(comment Comment) string {
	switch sum, read := d.Read[comment.ID]; {
	case read && sum != comment.checksum():
		return "edited a comment"
	case d.Thread != "" && !slices.Contains(d.Seen, comment.ID):
		return "written"
	}
	return ""
}

func (c Comment) checksum() uint32 { return crc32.ChecksumIEEE([]byte(c.Body)) }

// Begins is the thread that the draft would begin.
func (d DraftComment) Begins() Thread { return Thread{Path: d.Path, Line: d.Line, OnBase: d.OnBase} }

// HasWords reports whether there is anything to post, besides resolving.
func (d DraftComment) HasWords() bool { return d.Text != "" || d.Verdict != "" }

// SaysTheSame reports whether both would do the same on the forge.
func (d DraftComment) SaysTheSame(other DraftComment) bool {
	return d.ID == other.ID && d.Thread == other.Thread && d.Path == other.Path && d.Line == other.Line && d.OnBase == other.OnBase &&
		d.Verdict == other.Verdict && d.Text == other.Text && d.Resolve == other.Resolve
}

// Outbox is what `send` has yet to do for a task.
type Outbox struct {
	// Drafts counts them. They are stored apart from the task.
	Drafts int `json:"drafts,omitempty"`
	// Pushed is the commit of a send that has begun to push, and has yet to begin the next round.
	Pushed SHA `json:"pushed,omitempty"`
}
