package task

import (
	"crypto/sha256"
	"encoding/base32"
	"strconv"
	"strings"
)

// ShortID is what the user calls a thread. It is a hash of the forge's id, so it is the same at any time and on any machine.
type ShortID string

// NewShortID shortens an id. It is longer than usual where that is taken, so older threads must be given theirs first.
func NewShortID(id string, taken func(ShortID) bool) ShortID {
	sum := sha256.Sum256([]byte(id))
	long := ShortID(strings.ToLower(base32.StdEncoding.EncodeToString(sum[:])))
	length := 6
	for length < len(long) && taken(long[:length]) {
		length++
	}
	return long[:length]
}

// ThreadKind is what a ThreadView shows.
type ThreadKind string

// The kinds. Only an inline thread can be resolved, and an answer to any other is a comment on the pull request.
const (
	InlineThread ThreadKind = "thread"
	PlainComment ThreadKind = "comment"
	ReviewText   ThreadKind = "review"
	// OnlyDraft is a draft that answers nothing, or whose thread was deleted. It has no comments.
	OnlyDraft ThreadKind = "draft"
)

// ThreadView is anything on a pull request that can be answered, with the user's draft. A plain comment and the
// text of a review are threads of one comment with no path, which count as resolved once they are answered.
type ThreadView struct {
	Thread
	Short       ShortID
	Kind        ThreadKind
	NeedsAnswer bool
	// Bot is set if a bot began it.
	Bot   bool
	Draft *DraftComment
	// Held says why send would keep Draft back, if it would. Keeping the draft again frees it.
	Held string
}

// Open reports whether the thread is listed by default.
func (v ThreadView) Open() bool { return !v.Resolved || v.NeedsAnswer || v.Draft != nil }

// Resolvable reports whether it is still to be resolved, and pablo can do that.
func (v ThreadView) Resolvable() bool {
	return v.Kind == InlineThread && !v.Resolved && v.Unresolvable == ""
}

// Place is "file:line", or empty for what is on no file.
func (t Thread) Place() string {
	if t.Line == 0 {
		return t.Path
	}
	place := t.Path + ":" + strconv.Itoa(t.Line)
	if t.OnBase {
		return place + " (removed)"
	}
	return place
}

// Reply begins a draft that answers the thread as it is in this view.
func (v ThreadView) Reply(text string, resolve bool) DraftComment {
	draft := DraftComment{ID: v.Short, Text: text, Resolve: resolve && v.Kind == InlineThread && v.Unresolvable == "", Seen: []CommentID{}}
	draft.Read = make(map[CommentID]uint32, len(v.Comments))
	for _, comment := range v.Comments {
		draft.Seen, draft.Read[comment.ID] = append(draft.Seen, comment.ID), comment.checksum()
	}
	return draft
}

// Suggestion is the code that a comment proposes in place of its thread's lines. No lines at all delete them.
func (c Comment) Suggestion() (lines []string, found bool) {
	fence, indent, suggests := "", 0, false
	for line := range strings.Lines(c.Body) {
		line = strings.TrimSuffix(line, "\n")
		bare := strings.TrimSpace(line)
		switch {
		case fence == "" && (strings.HasPrefix(bare, "```") || strings.HasPrefix(bare, "~~~")):
			info := strings.TrimLeft(bare, bare[:1])
			fence, suggests = bare[:len(bare)-len(info)], strings.TrimSpace(info) == "suggestion"
			indent = leadingSpaces(line)
		case fence != "" && strings.HasPrefix(bare, fence) && strings.Trim(bare, fence) == "":
			if suggests {
				return lines, true
			}
			fence = ""
		case suggests:
			lines = append(lines, line[min(indent, leadingSpaces(line)):]) // as in a list, the fence's indent is Markdown's
		}
	}
	return nil, false
}

func leadingSpaces(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

// Suggested is the thread's newest comment that has a suggestion.
func (t Thread) Suggested() (Comment, bool) {
	for i := len(t.Comments) - 1; i >= 0 && t.Line > 0; i-- {
		if _, found := t.Comments[i].Suggestion(); found {
			return t.Comments[i], true
		}
	}
	return Comment{}, false
}

// LineCount is how many lines the thread is on.
func (t Thread) LineCount() int {
	if t.StartLine == 0 || t.StartLine > t.Line {
		return 1
	}
	return t.Line - t.StartLine + 1
}

// SuggestionDiff is a comment's suggestion as lines of a diff: the thread's own with -, then the proposed ones with +.
func (t Thread) SuggestionDiff(c Comment) (diff []string, found bool) {
	proposed, found := c.Suggestion()
	if !found {
		return nil, false
	}
	for line := range strings.SplitSeq(t.Code, "\n") {
		if line != "" && (line[0] == '+' || line[0] == ' ') {
			diff = append(diff, "-"+line[1:])
		}
	}
	diff = diff[max(0, len(diff)-t.LineCount()):]
	for _, line := range proposed {
		diff = append(diff, "+"+line)
	}
	return diff, true
}
