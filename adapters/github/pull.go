package github

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"time"

	"pablo/core/task"
	"pablo/core/text"
)

// standing is what a summary and a pulse have in common.
type standing struct {
	State       string
	IsDraft     bool
	UpdatedAt   time.Time
	HeadRefName string
}

type summaryFields struct {
	Number              int
	URL, Title          string
	CreatedAt           time.Time
	Author              *actor
	ViewerDidAuthor     bool
	IsCrossRepository   bool
	HeadRepositoryOwner *actor
}

type summaryNode struct {
	standing
	summaryFields
}

// summary keeps the repository that was asked about, since a renamed one answers to its old name.
func (n summaryNode) summary(repo task.Repo) (task.PullSummary, error) {
	state := task.PullState(strings.ToLower(n.State))
	if !slices.Contains([]task.PullState{task.PullOpen, task.PullClosed, task.PullMerged}, state) {
		return task.PullSummary{}, fmt.Errorf("GitHub gave the unknown state %q", quote(n.State))
	}
	// After a transfer GitHub names the new owner, while the remote still has the old one.
	headOwner := repo.Owner
	if n.IsCrossRepository {
		headOwner = string(n.HeadRepositoryOwner.account().Login)
	}
	return task.PullSummary{
		Ref:       task.PullRef{Repo: repo, Number: n.Number},
		URL:       text.Line(n.URL),
		Title:     text.Line(n.Title),
		State:     state,
		Draft:     n.IsDraft,
		Author:    n.Author.account(),
		Theirs:    !n.ViewerDidAuthor,
		Branch:    task.Branch(text.Line(n.HeadRefName)),
		HeadOwner: headOwner,
		Created:   n.CreatedAt,
		Updated:   n.UpdatedAt,
	}, nil
}

// pulseNode is the little that tells whether a pull request has changed.
type pulseNode struct {
	standing
	HeadRefOid     task.SHA
	BaseRefName    string
	Mergeable      string
	ReviewDecision string `gh:"optional"`
	IsInMergeQueue bool
	Tally          lastCommit[tally]
}

// tally stands for a commit's checks, which come and go without touching updatedAt.
type tally struct {
	CheckRunCountsByState      []stateCount `gh:"optional"`
	StatusContextCountsByState []stateCount `gh:"optional"`
	// Nodes is the last check: a re-run that fails again may leave the counts as they were.
	Nodes []struct {
		DatabaseID int64  `gh:"optional"`
		Context    string `gh:"optional"`
		CreatedAt  string `gh:"optional"`
	}
}

type stateCount struct {
	State string
	Count int
}

func canonical(counts []stateCount) []stateCount {
	counts = slices.DeleteFunc(slices.Clone(counts), func(c stateCount) bool { return c.Count == 0 })
	slices.SortFunc(counts, func(a, b stateCount) int { return cmp.Compare(a.State, b.State) })
	return counts
}

func (n pulseNode) fingerprint() task.Fingerprint {
	hash := sha256.New()
	fmt.Fprintln(hash, n.State, n.IsDraft, n.UpdatedAt.Unix(), n.HeadRefOid, n.HeadRefName, n.BaseRefName, n.Mergeable, n.ReviewDecision, n.IsInMergeQueue)
	for _, node := range n.Tally.Nodes {
		fmt.Fprintln(hash, node.Commit.Oid)
		if rollup := node.Commit.StatusCheckRollup; rollup != nil {
			checks := rollup.Contexts
			fmt.Fprintln(hash, canonical(checks.CheckRunCountsByState), canonical(checks.StatusContextCountsByState), checks.Nodes)
		}
	}
	return task.Fingerprint(hex.EncodeToString(hash.Sum(nil)[:12]))
}

type dated struct{ CreatedAt time.Time }

func lastTime(events list[dated]) time.Time {
	if len(events.Nodes) == 0 {
		return time.Time{}
	}
	return events.Nodes[len(events.Nodes)-1].CreatedAt
}

// pullNode is a whole pull request, but for the later pages of its checks, reviews and comments.
type pullNode struct {
	pulseNode
	summaryFields
	ID             string
	ClosedAt       time.Time `gh:"optional"`
	Labels         list[named]
	Ready, Drafted list[dated]
	Labeled        list[eventNode]
	Comments       page[commentNode]
	Reviews        page[reviewNode]
	Commits        lastCommit[page[checkNode]]
}

// askPull reads a pull request into pull, from an operation that answers with its facts.
func (c client) askPull(in *inquiry, op operation, vars variables, repo task.Repo, pull *task.PullRequest) {
	asked := c.Now()
	ask(in, op, vars, func(reply item[pullNode]) error {
		node := reply.Item
		summary, err := summaryNode{node.standing, node.summaryFields}.summary(repo)
		if err != nil {
			return err
		}
		*pull = task.PullRequest{
			PullSummary:  summary,
			NodeID:       node.ID,
			Head:         task.SHA(text.Line(string(node.HeadRefOid))),
			Base:         task.Branch(text.Line(node.BaseRefName)),
			Mergeability: mergeability(node.Mergeable),
			InMergeQueue: node.IsInMergeQueue,
			ReadyAt:      lastTime(node.Ready),
			DraftAt:      lastTime(node.Drafted),
			Activity:     task.Activity{Labels: labelNames(node.Labels)},
			Fingerprint:  node.fingerprint(),
			Fetched:      asked,
		}
		if pull.State != task.PullOpen {
			pull.Ended = cmp.Or(node.ClosedAt, node.UpdatedAt)
		}
		for _, event := range node.Labeled.Nodes {
			if err := event.addTo(&pull.Signals); err != nil {
				return err
			}
		}
		return cmp.Or(readChecks(in, pull, node.Commits), readReviews(in, pull, node.Reviews), readComments(in, pull, node.Comments))
	})
}

func mergeability(state string) task.Mergeability {
	switch state {
	case "MERGEABLE":
		return task.Mergeable
	case "CONFLICTING":
		return task.Conflicting
	}
	return task.MergeUnknown
}

func readReviews(in *inquiry, pull *task.PullRequest, first page[reviewNode]) error {
	return paging(in, opReviews, numberVars(pull.Ref.Repo, pull.Ref.Number), itemPage[reviewNode], func(node reviewNode) error {
		review, sent, err := node.submitted()
		if sent {
			// GitHub lists reviews by when they were begun.
			pull.Reviews = insertByTime(pull.Reviews, review, func(r task.Review) time.Time { return r.At })
		}
		return err
	}).from(first)
}

// readComments reads them all, since bots can bury a tester's verdict overnight.
func readComments(in *inquiry, pull *task.PullRequest, first page[commentNode]) error {
	return paging(in, opPullComments, numberVars(pull.Ref.Repo, pull.Ref.Number), itemPage[commentNode], func(node commentNode) error {
		return eventNode{CreatedAt: node.CreatedAt, Author: node.Author, Body: &node.Body}.addTo(&pull.Signals)
	}).from(first)
}
