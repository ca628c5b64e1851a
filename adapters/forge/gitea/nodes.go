package gitea

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"pablo/core/task"
	"pablo/core/text"
)

// The ids of the accounts that are no one's.
const (
	ghostID   = -1
	actionsID = -2
)

type userNode struct {
	ID    int64
	Login string
}

func (n *userNode) account() task.Account {
	if n == nil || n.ID == ghostID {
		return task.Account{}
	}
	return task.Account{Login: task.Login(text.Line(n.Login)), Bot: n.ID == actionsID}
}

func (n *userNode) is(login task.Login) bool {
	return n != nil && strings.EqualFold(n.Login, string(login))
}

type labelNode struct {
	ID   int64
	Name string
}

func labelNames(labels []labelNode) (names []string) {
	for _, label := range labels {
		names = append(names, text.Line(label.Name))
	}
	return names
}

type repoNode struct {
	ID            int64
	FullName      string      `json:"full_name"`
	DefaultBranch task.Branch `json:"default_branch"`
	OpenPulls     int         `json:"open_pr_counter"`

	DefaultStyle string `json:"default_merge_style"`
	Merges       bool   `json:"allow_merge_commits"`
	Squashes     bool   `json:"allow_squash_merge"`
	Rebases      bool   `json:"allow_rebase"`
	RebaseMerges bool   `json:"allow_rebase_explicit"`
	FastForwards bool   `json:"allow_fast_forward_only_merge"`
}

// endNode is the head or the base of a pull request.
type endNode struct {
	// Label is the branch's name, also once the branch is gone.
	Label string
	SHA   task.SHA
	// Repo is zero for a fork that was deleted.
	Repo repoNode
}

type pullNode struct {
	ID                       int64
	Number                   int
	URL                      string `json:"html_url"`
	Title, Body, State       string
	User                     *userNode
	Labels                   []labelNode
	Draft, Mergeable, Merged bool
	Comments                 int
	Head, Base               endNode
	MergeBase                task.SHA  `json:"merge_base"`
	Created                  time.Time `json:"created_at"`
	Updated                  time.Time `json:"updated_at"`
	Closed                   time.Time `json:"closed_at"`
	MergedAt                 time.Time `json:"merged_at"`
}

func (n pullNode) open() bool { return n.State == "open" }

func id(number int64) string { return strconv.FormatInt(number, 10) }

// summary keeps the name that the repository was asked by.
func (n pullNode) summary(repo task.Repo, user task.Login) task.PullSummary {
	state := task.PullClosed
	if n.open() {
		state = task.PullOpen
	} else if n.Merged {
		state = task.PullMerged
	}
	headOwner := task.RepoAt(repo.Host, n.Head.Repo.FullName).Owner
	if n.Head.Repo.ID == n.Base.Repo.ID {
		headOwner = repo.Owner
	}
	return task.PullSummary{
		Ref: task.PullRef{Repo: repo, Number: n.Number}, NodeID: id(n.ID), URL: text.Line(n.URL), Title: text.Line(withoutMark(n.Title)),
		State: state, Draft: n.Draft, Author: n.User.account(), Theirs: !n.User.is(user),
		Branch: task.Branch(text.Line(n.Head.Label)), HeadOwner: text.Line(headOwner), Created: n.Created.UTC(), Updated: n.Updated.UTC(),
	}
}

// fingerprint has only what a list and a single request say alike. A status does not touch its pull request.
func (n pullNode) fingerprint(statuses []statusNode) task.Fingerprint {
	facts := fmt.Sprintln(n.Updated.Unix(), n.State, n.Merged, n.Title, n.Comments, n.Base.Label, slices.Sorted(slices.Values(labelNames(n.Labels))))
	if n.open() {
		var newest int64
		for _, status := range statuses {
			newest = max(newest, status.ID)
		}
		facts += fmt.Sprintln(n.Head.SHA, n.Mergeable, len(statuses), newest)
	}
	sum := sha256.Sum256([]byte(facts))
	return task.Fingerprint(fmt.Sprintf("%x", sum[:12]))
}

// draftMark begins the title of a draft, on a server with the usual settings.
const draftMark = "WIP: "

func withoutMark(title string) string {
	for _, mark := range []string{"WIP:", "[WIP]"} {
		if len(title) >= len(mark) && strings.EqualFold(title[:len(mark)], mark) {
			return withoutMark(strings.TrimSpace(title[len(mark):]))
		}
	}
	return title
}

func marked(title string) bool { return withoutMark(title) != title }

type branchNode struct {
	Commit    struct{ ID task.SHA }
	Protected bool
	Approvals int      `json:"required_approvals"`
	Checked   bool     `json:"enable_status_check"`
	Checks    []string `json:"status_check_contexts"`
	MayMerge  bool     `json:"user_can_merge"`
	// Rule is told only to the repository's administrators, who alone may read it.
	Rule string `json:"effective_branch_protection_name"`
}
