package gitea

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"pablo/core/forge/asuser"
	"pablo/core/task"
	"pablo/core/text"
)

// What cannot be put on a line or in a thread goes in the conversation, under a heading for people and a hidden
// mark for pablo. It is read back as what it stands for, so that it counts as an answer and is never posted twice.

var (
	lineMark  = text.Pattern(`(?m)^<!-- pablo line (-?\d{1,9}) (\S+) -->\n.*\n\n`)
	replyMark = text.Pattern(`\A<!-- pablo reply (\S+) -->\n.*\n\n`)
)

func quoted(place string) string { return "`` " + text.Line(place) + " ``" }

// foldLines is the text of a review that holds its comments on lines.
func foldLines(pull task.PullRequest, review asuser.Review) string {
	body, site := review.Body, strings.TrimSuffix(pull.URL, pullPath(pull.Ref.Number))
	for _, line := range review.Lines {
		number, place := line.Line, quoted(task.Thread{Path: line.Path, Line: line.Line, OnBase: line.OnBase}.Place())
		if line.OnBase {
			number = -number
		} else {
			place = fmt.Sprintf("[%s](%s/src/commit/%s/%s#L%d)", place, site, review.Commit, escaped(line.Path), line.Line)
		}
		body += fmt.Sprintf("\n\n<!-- pablo line %d %s -->\n**%s**\n\n%s", number, url.QueryEscape(line.Path), place, line.Body)
	}
	return strings.TrimLeft(body, "\n")
}

// foldReply is a comment that stands for a reply in a thread.
func foldReply(pull task.PullRequest, thread task.Thread, body string) string {
	place := quoted(thread.Place())
	if !isFolded(thread.ID) {
		place = fmt.Sprintf("[%s](%s#issuecomment-%s)", place, pull.URL, thread.ID)
	}
	return fmt.Sprintf("<!-- pablo reply %s -->\n> In reply to %s at %s\n\n%s", thread.ID, thread.Comments[0].Author, place, body)
}

func isFolded(thread task.ThreadID) bool { return strings.HasPrefix(string(thread), "review-") }

// unfold moves what was folded to where it belongs.
func unfold(talk *task.Discussion) {
	for i, review := range talk.Reviews {
		marks := lineMark().FindAllStringSubmatch(review.Body, -1)
		if marks == nil {
			continue
		}
		parts := lineMark().Split(review.Body, -1)
		talk.Reviews[i].Body = strings.TrimRight(parts[0], "\n")
		for n, mark := range marks {
			line, _ := strconv.Atoi(mark[1])      // the pattern has made sure
			path, _ := url.QueryUnescape(mark[2]) // one that was tampered with is on no file
			comment := review.Comment()
			comment.ID, comment.Body = task.CommentID(fmt.Sprintf("%s-%d", review.ID, n)), strings.TrimRight(parts[n+1], "\n")
			talk.Threads = append(talk.Threads, task.Thread{ID: task.ThreadID(comment.ID), Path: text.Line(path), Line: max(line, -line), OnBase: line < 0, Commit: review.Commit, InText: true, Comments: []task.Comment{comment}})
		}
	}
	slices.SortStableFunc(talk.Threads, func(a, b task.Thread) int { return a.Comments[0].At.Compare(b.Comments[0].At) })
	byID := map[task.ThreadID]*task.Thread{}
	for i, thread := range talk.Threads {
		byID[thread.ID] = &talk.Threads[i]
	}
	var plain []task.Comment
	for _, comment := range talk.Comments {
		mark := replyMark().FindStringSubmatch(comment.Body)
		if mark == nil || byID[task.ThreadID(mark[1])] == nil {
			plain = append(plain, comment)
			continue
		}
		thread := byID[task.ThreadID(mark[1])]
		comment.Body = comment.Body[len(mark[0]):]
		thread.Comments = append(thread.Comments, comment)
		slices.SortStableFunc(thread.Comments[1:], func(a, b task.Comment) int { return a.At.Compare(b.At) })
	}
	talk.Comments = plain
}
