package linear

import (
	"cmp"
	"net/url"
	"time"

	"pablo/adapters/tracker/trackerkit"
	"pablo/core/task"
	"pablo/core/text"
)

type named struct{ ID, Name string }

// pulse is enough of an issue to tell whether it has changed.
type pulse struct {
	ID         string
	Identifier task.IssueKey
	UpdatedAt  time.Time
	Trashed    bool
	State      named
	Last       list[struct{ CreatedAt time.Time }]
}

func (p pulse) updated() time.Time {
	if len(p.Last.Nodes) > 0 && p.Last.Nodes[0].CreatedAt.After(p.UpdatedAt) {
		return p.Last.Nodes[0].CreatedAt
	}
	return p.UpdatedAt
}

type issueNode struct {
	pulse
	URL, Title, Description string
	Labels                  list[named]
	Parent                  struct {
		ID         string
		Identifier task.IssueKey
	}
	Team     struct{ States list[named] }
	Comments page[commentNode]
	History  page[historyNode]
}

func (n issueNode) workspace() string {
	address, err := url.Parse(n.URL)
	if err != nil {
		return ""
	}
	workspace, _ := locate(address)
	return text.Line(workspace)
}

func (n issueNode) whole() bool {
	return n.ID != "" && trackerkit.CheckKey(n.Identifier) == nil && n.State.Name != "" && n.Labels.Nodes != nil && n.workspace() != ""
}

// issue has a link without the slug, which would change with the title.
func (n issueNode) issue(folder string) task.Issue {
	issue := task.Issue{
		Ref:     task.IssueRef{Tracker: task.LinearTracker, Key: n.Identifier, Site: n.workspace(), ID: n.ID, Folder: folder},
		URL:     "https://" + webHost + "/" + url.PathEscape(n.workspace()) + "/issue/" + string(n.Identifier),
		Title:   text.Line(n.Title),
		Status:  text.Line(n.State.Name),
		Updated: n.updated(),
	}
	for _, label := range n.Labels.Nodes {
		issue.Labels = append(issue.Labels, text.Line(label.Name))
	}
	return issue
}

// deed is who did something, and when. All three are null for a deleted account.
type deed struct {
	CreatedAt          time.Time
	User, ExternalUser struct{ DisplayName string }
	BotActor           *named
}

func (d deed) author() task.Account {
	if person := cmp.Or(d.User.DisplayName, d.ExternalUser.DisplayName); person != "" || d.BotActor == nil {
		return task.Account{Login: task.Login(text.Line(person))}
	}
	return task.Account{Login: task.Login(text.Line(cmp.Or(d.BotActor.Name, "an integration"))), Bot: true}
}

func (d deed) signal(kind task.SignalKind, words string) task.Signal {
	return task.Signal{Kind: kind, Text: words, Author: d.author(), At: d.CreatedAt}
}

type commentNode struct {
	deed
	Body string
}

// historyNode may hold several changes that one person made within minutes.
type historyNode struct {
	deed
	ToState     *named
	AddedLabels []named
}

func (n historyNode) signals() []task.Signal {
	var signals []task.Signal
	for _, label := range n.AddedLabels {
		signals = append(signals, n.signal(task.LabelAdded, text.Line(label.Name)))
	}
	if n.ToState != nil {
		signals = append(signals, n.signal(task.StatusEntered, text.Line(n.ToState.Name)))
	}
	return signals
}
