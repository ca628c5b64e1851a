package gitlab

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"pablo/adapters/forge/forgekit"
	"pablo/core/task"
	"pablo/core/text"
	"pablo/core/tracker"
)

// note is what somebody wrote, or GitLab's record of what they did. It keeps those in English, whatever the user's language.
type note struct {
	ID        globalID
	Body      string
	System    bool
	CreatedAt time.Time
	Author    *account
	Position  *position
}

type position struct {
	FilePath         string
	NewLine, OldLine int
	DiffRefs         struct{ BaseSha, HeadSha task.SHA }
}

type discussion struct {
	ID                   globalID
	Resolvable, Resolved bool
	TruncatedDiffLines   []struct{ Text string }
	Notes                page[note]
}

// event is empty for what a person wrote, who could write the same words.
func (n note) event() string {
	if !n.System {
		return ""
	}
	return n.Body
}

func (n note) comment() task.Comment {
	return task.Comment{ID: task.CommentID(n.ID.key()), Author: n.Author.account(), At: n.CreatedAt, Body: asWritten(n.Body)}
}

func (n note) signal() task.Signal {
	return task.Signal{Kind: task.Commented, Text: asWritten(n.Body), Author: n.Author.account(), At: n.CreatedAt}
}

func byTime(signals []task.Signal) []task.Signal {
	slices.SortStableFunc(signals, func(a, b task.Signal) int { return a.At.Compare(b.At) })
	return signals
}

// everyNote reads the discussions through every page.
func (f *Forge) everyNote(ctx context.Context, pull task.PullRef, first page[discussion]) ([]discussion, error) {
	type restNote struct {
		note
		ID        int64     `json:"id"`
		CreatedAt time.Time `json:"created_at"`
	}
	all, err := readOn(ctx, f.client, pull.Repo.Host, inMergeRequest(pull, discussionPage), first)
	for i := range all {
		notes := &all[i].Notes
		if !notes.PageInfo.HasNextPage {
			continue
		}
		// GraphQL has no way to one discussion's later pages.
		whole, err := get[struct{ Notes []restNote }](ctx, f.client, pull.Repo, mergeRequestPath(pull, "/discussions/"+segment(all[i].ID.key())))
		if err != nil {
			return nil, err
		}
		for _, later := range whole.Notes[min(len(notes.Nodes), len(whole.Notes)):] {
			later.note.ID, later.note.CreatedAt = globalID(itoa(later.ID)), later.CreatedAt.Truncate(time.Second)
			notes.Nodes = append(notes.Nodes, later.note)
		}
	}
	return all, err
}

// readDiscussion fills in all that the notes tell.
func (f *Forge) readDiscussion(ctx context.Context, n pullNode, pull *task.PullRequest) error {
	discussions, err := f.everyNote(ctx, pull.Ref, n.Page)
	if err != nil {
		return err
	}
	talk := &task.Discussion{Body: asWritten(n.Description)}
	talk.Closes = forgekit.Closed(talk.Body, tracker.Scope{Repo: pull.Ref.Repo}, (&Issues{f.client}).Parse)
	var history []deed
	var places []*position
	for _, d := range discussions {
		for i, said := range d.Notes.Nodes {
			history = append(history, deed{note: said, beginsThread: i == 0 && said.Position != nil, alone: !d.Resolvable})
			if !said.System && d.Notes.Nodes[0].Position == nil {
				pull.Signals = append(pull.Signals, said.signal())
			}
		}
		switch thread := d.thread(pull.Head); {
		case len(thread.Comments) == 0:
		case d.Resolvable:
			talk.Threads, places = append(talk.Threads, thread), append(places, d.Notes.Nodes[0].Position)
		default:
			talk.Comments = append(talk.Comments, thread.Comments...)
		}
	}
	slices.SortStableFunc(history, func(a, b deed) int { return a.CreatedAt.Compare(b.CreatedAt) })
	readEvents(history, pull)
	n.readReviews(history, talk)
	for _, review := range talk.Reviews {
		pull.Reviews = append(pull.Reviews, review.Review)
	}
	pull.Discussion, pull.OpenThreads = talk, talk.OpenThreads()
	f.readCode(ctx, pull.Ref.Repo, talk.Threads, places)
	return f.placeOwnReviews(ctx, *pull)
}

func readEvents(history []deed, pull *task.PullRequest) {
	const leftTrain = "removed this merge request from the merge train"
	for _, done := range history {
		switch event := done.event(); {
		case strings.HasPrefix(event, "marked this merge request as **ready**"):
			pull.ReadyAt = done.CreatedAt
		case strings.HasPrefix(event, "marked this merge request as **draft**"): // also by pushing a fixup! commit
			pull.DraftAt = done.CreatedAt
		case strings.HasPrefix(event, leftTrain):
			reason, _, _ := strings.Cut(strings.TrimPrefix(event[len(leftTrain):], " because "), ". [") // a link to the manual
			pull.Ejection = &task.Ejection{At: done.CreatedAt, By: done.Author.account().Login, Reason: text.Brief(reason)}
		}
	}
}

// thread has no path if the discussion is on the merge request as a whole.
func (d discussion) thread(head task.SHA) task.Thread {
	thread := task.Thread{ID: task.ThreadID(d.ID.key()), Resolved: d.Resolved}
	for _, said := range d.Notes.Nodes {
		if !said.System {
			thread.Comments = append(thread.Comments, said.comment())
		}
	}
	if len(thread.Comments) == 0 || d.Notes.Nodes[0].Position == nil {
		return thread
	}
	// With each push GitLab moves a position to the new head, for as long as its line is there.
	at := d.Notes.Nodes[0].Position
	thread.Path, thread.Outdated = text.Line(at.FilePath), at.DiffRefs.HeadSha != head
	thread.Line, thread.OnBase = cmp.Or(at.NewLine, at.OldLine), at.NewLine == 0 && at.OldLine != 0
	commented := thread.Line
	coverSuggestion(&thread)
	if thread.Line == commented && thread.LineCount() == 1 {
		thread.Code = codeOf(each(d.TruncatedDiffLines, func(line struct{ Text string }) string { return line.Text }), thread)
	}
	return thread
}

// labelList is the labels that something has now.
type labelList page[struct{ Title string }]

func (l labelList) names() (names []string) {
	for _, label := range l.Nodes {
		names = append(names, text.Line(label.Title))
	}
	return names
}

// resourceEvent is a change of a label or a state, which leaves no note.
type resourceEvent struct {
	CreatedAt     time.Time `json:"created_at"`
	User          *account
	Action, State string
	// Label is null once it has been deleted.
	Label struct{ Name string }
}

// signal is dated to the second, as all that comes through GraphQL is.
func (e resourceEvent) signal(kind task.SignalKind, what string) task.Signal {
	return task.Signal{Kind: kind, Text: text.Line(what), Author: e.User.account(), At: e.CreatedAt.Truncate(time.Second).UTC()}
}

// labelSignals has one for each time that the issue or merge request at a path was given a label.
func (c *client) labelSignals(ctx context.Context, repo task.Repo, path string) (signals []task.Signal, _ error) {
	events, err := list[resourceEvent](ctx, c, repo, path+"/resource_label_events")
	for _, event := range events {
		if event.Action == "add" && event.Label.Name != "" {
			signals = append(signals, event.signal(task.LabelAdded, event.Label.Name))
		}
	}
	return signals, err
}
