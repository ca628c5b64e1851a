package gitea

import (
	"context"
	"fmt"
	"time"

	"pablo/core/task"
	"pablo/core/text"
)

// eventNode is something that happened to an issue or a pull request.
type eventNode struct {
	ID       int64
	Type     string
	User     *userNode
	Body     string
	At       time.Time `json:"created_at"`
	OldTitle string    `json:"old_title"`
	NewTitle string    `json:"new_title"`
	Review   int64     `json:"review_id"`
	Label    *labelNode
	// Asked, AskedTeam and Withdrawn belong to a request for review.
	Asked     *userNode `json:"assignee"`
	AskedTeam *struct{} `json:"assignee_team"`
	Withdrawn bool      `json:"removed_assignee"`
}

// timeline has no total, and the server leaves the comments on lines out of its pages. So it has ended only
// at a page that is well short even with those. inline is how many of them are known.
func (c client) timeline(ctx context.Context, repo task.Repo, number, inline int) (events []eventNode, _ error) {
	path := under(repo, fmt.Sprintf("/issues/%d/timeline", number))
	size, err := c.pageSize(ctx, repo.Host)
	if err != nil {
		return nil, err
	}
	for n := 1; n <= mostPages; n++ {
		r, err := ask[[]eventNode](ctx, c, repo.Host, page(path, n))
		if err != nil {
			return nil, err
		}
		events = append(events, r.value...)
		if n*size-len(events)-inline > size/2 {
			return events, nil
		}
	}
	return nil, tooLong(repo.Host, path)
}

func (e eventNode) comment() task.Comment {
	return task.Comment{Author: e.User.account(), At: e.At.UTC(), Body: text.Clean(e.Body)}
}

// signals are the labels that were added and the comments, and for an issue its closing and reopening.
func signals(events []eventNode, statuses bool) (found []task.Signal) {
	for _, e := range events {
		signal := task.Signal{Author: e.User.account(), At: e.At.UTC()}
		switch {
		case e.Type == "comment":
			signal.Kind, signal.Text = task.Commented, text.Clean(e.Body)
		case e.Type == "label" && e.Body == "1" && e.Label != nil: // without that body, it was taken off
			signal.Kind, signal.Text = task.LabelAdded, text.Line(e.Label.Name)
		case e.Type == "close" && statuses:
			signal.Kind, signal.Text = task.StatusEntered, statusClosed
		case e.Type == "reopen" && statuses:
			signal.Kind, signal.Text = task.StatusEntered, statusOpen
		default:
			continue
		}
		found = append(found, signal)
	}
	return found
}

// recount fills in what only a pull request's history tells.
func recount(pull *task.PullRequest, events []eventNode) {
	pull.Signals = signals(events, false)
	for _, e := range events {
		switch e.Type {
		case "change_title":
			if was, is := marked(e.OldTitle), marked(e.NewTitle); is && !was {
				pull.DraftAt = e.At.UTC()
			} else if was && !is {
				pull.ReadyAt = e.At.UTC()
			}
		case "pull_scheduled_merge":
			pull.AutoMerge = pull.State == task.PullOpen
		case "pull_cancel_scheduled_merge":
			pull.AutoMerge = false
		}
	}
}
