package github

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"pablo/adapters/forge/forgekit"
	"pablo/core/task"
	"pablo/core/text"
)

// commonFields is what a summary and a probe have in common.
type commonFields struct {
	URL, State  string
	IsDraft     bool
	UpdatedAt   time.Time
	HeadRefName string
}

type summaryFields struct {
	Number              int
	ID, Title           string
	CreatedAt           time.Time
	Author              *actor
	ViewerDidAuthor     bool
	IsCrossRepository   bool
	HeadRepositoryOwner *actor
}

type summaryNode struct {
	commonFields
	summaryFields
}

// summary keeps the repository that was asked about, since a renamed one answers to its old name.
func (n summaryNode) summary(repo task.Repo) (task.PullSummary, error) {
	state := task.PullState(strings.ToLower(n.State))
	if !slices.Contains([]task.PullState{task.PullOpen, task.PullClosed, task.PullMerged}, state) {
		return task.PullSummary{}, fmt.Errorf("GitHub gave the unknown state %q", forgekit.Quote(n.State))
	}
	// After a transfer GitHub names the new owner, while the remote still has the old one.
	headOwner := repo.Owner
	if n.IsCrossRepository {
		headOwner = string(n.HeadRepositoryOwner.account().Login)
	}
	return task.PullSummary{
		Ref:       task.PullRef{Repo: repo, Number: n.Number},
		NodeID:    n.ID,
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

type dated struct{ CreatedAt time.Time }

func lastTime(events list[dated]) time.Time {
	if len(events.Nodes) == 0 {
		return time.Time{}
	}
	return events.Nodes[len(events.Nodes)-1].CreatedAt
}

// pullNode is a whole pull request, but for the later pages of its checks and its discussion.
type pullNode struct {
	probeNode
	summaryFields
	discussionFields
	ClosedAt       time.Time   `gh:"optional"`
	Labels         list[named] `gh:"optional"`
	Ready, Drafted list[dated]
	Dequeued       list[dequeuedNode] `gh:"optional"`
	Labeled        list[eventNode]
	BaseRepository *struct{ DefaultBranchRef *named }
	BaseRef        *rulesNode
	Commits        list[struct{ Commit headNode }] `gh:"optional"`
}

func (n pullNode) facts(repo task.Repo) (task.PullRequest, error) {
	summary, err := summaryNode{n.commonFields, n.summaryFields}.summary(repo)
	pull := task.PullRequest{
		PullSummary:    summary,
		Head:           task.SHA(text.Line(string(n.HeadRefOid))),
		Base:           task.Branch(text.Line(n.BaseRefName)),
		Mergeability:   mergeability(n.Mergeable),
		MergeState:     mergeState(n.MergeStateStatus),
		ReviewDecision: reviewDecision(n.ReviewDecision),
		InMergeQueue:   n.IsInMergeQueue,
		AutoMerge:      n.AutoMergeRequest != nil,
		Rules:          n.BaseRef.rules(),
		ReadyAt:        lastTime(n.Ready),
		DraftAt:        lastTime(n.Drafted),
		Activity:       task.Activity{Labels: labelNames(n.Labels)},
		User:           summary.Author.Login,
		Discussion:     &task.Discussion{},
	}
	if home := n.BaseRepository; pull.Rules != nil && home != nil && home.DefaultBranchRef != nil {
		pull.Rules.Default = home.DefaultBranchRef.Name == n.BaseRefName
	}
	if pull.State != task.PullOpen {
		pull.Ended = cmp.Or(n.ClosedAt, n.UpdatedAt)
	}
	readQueue(&pull, n.Dequeued)
	for _, event := range n.Labeled.Nodes {
		event.addTo(&pull.Signals)
	}
	return pull, err
}

// askPull reads a pull request into pull, from an operation that answers with its facts.
func (c client) askPull(in *inquiry, op operation, vars variables, repo task.Repo, pull *task.PullRequest) {
	asked := time.Now()
	ask(in, op, vars, func(reply item[pullNode]) (err error) {
		node := reply.Item
		*pull, err = node.facts(repo)
		if err != nil {
			return err
		}
		pull.Fetched = asked
		if pull.Theirs {
			ask(in, opViewer, nil, func(user actor) error { pull.User = user.account().Login; return nil })
		}
		if pull.ReviewDecision == "" && pull.MergeState == task.MergeBlocked && node.BaseRef.wantsCodeOwners() {
			askAboutCodeOwners(in, pull)
		}
		checks := &commitChecks{in: in}
		readHead := func(head headNode) error {
			done := func() {
				complete(pull, checks)
				pull.Fingerprint = fingerprintParts{node.probeNode, head.checkCountsNode, pull.OpenThreads, in.withholdsCheckCounts()}.fingerprint()
			}
			known, same := knownChecks(in, head)
			if !same {
				return checks.read(repo, head, done)
			}
			checks.checks = known
			in.then(done)
			return nil
		}
		return cmp.Or(node.read(in, pull.Ref, pull.Discussion), node.findHead(checks, repo, readHead))
	})
}

// askAboutCodeOwners makes up for a decision that GitHub can leave out although a code owner's review is required,
// as when the rules ask for no number of approvals.
func askAboutCodeOwners(in *inquiry, pull *task.PullRequest) {
	type request struct{ AsCodeOwner bool }
	type requests struct {
		ReviewRequests list[request] `gh:"optional"`
	}
	ask(in, opReviewRequests, numberVars(pull.Ref.Repo, pull.Ref.Number), func(reply item[requests]) error {
		if slices.Contains(reply.Item.ReviewRequests.Nodes, request{AsCodeOwner: true}) {
			pull.ReviewDecision = task.DecidedReviewRequired
		}
		return nil
	})
}

// findHead asks for the head itself where the last commit listed is another, as it can be after a change of base.
func (n pullNode) findHead(checks *commitChecks, repo task.Repo, read func(headNode) error) error {
	if listed := n.Commits.Nodes; len(listed) > 0 && listed[0].Commit.Oid == n.HeadRefOid {
		return read(listed[0].Commit)
	}
	checks.in.tolerates = func(p problem) bool { return p.Type == "FORBIDDEN" }
	ask(checks.in, opHead, repoVars(repo).with("commit", n.HeadRefOid), func(reply item[*headNode]) error {
		checks.partial = reply.Item == nil
		return read(*cmp.Or(reply.Item, &headNode{}))
	})
	return nil
}

// complete fills in what took more than one answer.
func complete(pull *task.PullRequest, checks *commitChecks) {
	pull.Checks, pull.OpenThreads = checks.checks, pull.Discussion.OpenThreads()
	for _, review := range pull.Discussion.Reviews {
		pull.Reviews = append(pull.Reviews, review.Review)
	}
	for _, comment := range pull.Discussion.Comments {
		signal := task.Signal{Kind: task.Commented, Text: comment.Body, Author: comment.Author, At: comment.At}
		pull.Signals = insertByTime(pull.Signals, signal, func(s task.Signal) time.Time { return s.At })
	}
	if checks.hidden() {
		pull.Hidden = append(pull.Hidden, task.PartChecks)
	}
	if checks.in.withholds("reviews") {
		pull.Hidden = append(pull.Hidden, task.PartReviews)
	}
	if checks.in.withholds("labels") {
		pull.Hidden = append(pull.Hidden, task.PartLabels)
	}
}
