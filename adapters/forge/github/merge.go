package github

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"pablo/core/forge/asuser"
	"pablo/core/task"
	"pablo/core/text"
)

const (
	mergeParams = "$id:ID! $head:GitObjectID! $method:PullRequestMergeMethod"
	mergeInput  = "(input:{pullRequestId:$id,expectedHeadOid:$head,mergeMethod:$method}){item:pullRequest{...Facts}}"
)

var _ asuser.Merger = (*Forge)(nil)

type mergeOptionsNode struct {
	SquashMergeAllowed, MergeCommitAllowed, RebaseMergeAllowed, AutoMergeAllowed bool
	ViewerDefaultMergeMethod                                                     string
	// ViewerPermission is null for an app.
	ViewerPermission string `gh:"optional"`
	Item             struct {
		IsMergeQueueEnabled bool
		BaseRef             *mergeRulesNode `gh:"optional"`
	}
}

type mergeRulesNode struct {
	RefUpdateRule *struct{ RequiresLinearHistory bool }
	Rules         list[struct {
		Type       string
		Parameters struct {
			AllowedMergeMethods []string `gh:"optional"`
		} `gh:"optional"`
	}] `gh:"optional"`
}

func (n *mergeRulesNode) allow(method task.MergeMethod) bool {
	if n == nil {
		return true
	}
	linear := n.RefUpdateRule != nil && n.RefUpdateRule.RequiresLinearHistory
	for _, rule := range n.Rules.Nodes {
		linear = linear || rule.Type == "REQUIRED_LINEAR_HISTORY"
		allowed := rule.Parameters.AllowedMergeMethods
		if len(allowed) > 0 && !slices.ContainsFunc(allowed, func(name string) bool { return strings.EqualFold(name, string(method)) }) {
			return false
		}
	}
	return !linear || method != task.MergeCommit
}

// MergeOptions goes by the repository's settings and the base's rules. The usual method is the one that the user last merged with there.
func (f *Forge) MergeOptions(ctx context.Context, pull task.PullRequest) (task.MergeOptions, error) {
	repo := pull.Ref.Repo
	node, err := lookUpOne[mergeOptionsNode](ctx, f.gh, repo.Host, numbered(repo, pull.Ref.Number), opMergeOptions, numberVars(repo, pull.Ref.Number))
	options := task.MergeOptions{
		Usual: task.MergeMethod(strings.ToLower(node.ViewerDefaultMergeMethod)), Auto: node.AutoMergeAllowed, Queue: node.Item.IsMergeQueueEnabled,
		Forbidden: node.ViewerPermission == "READ" || node.ViewerPermission == "TRIAGE",
	}
	enabled := map[task.MergeMethod]bool{task.Squash: node.SquashMergeAllowed, task.MergeCommit: node.MergeCommitAllowed, task.RebaseMerge: node.RebaseMergeAllowed}
	for _, method := range []task.MergeMethod{task.Squash, task.MergeCommit, task.RebaseMerge} {
		if enabled[method] && node.Item.BaseRef.allow(method) {
			options.Methods = append(options.Methods, method)
		}
	}
	return options, err
}

// Merge reaches the merge queue by switching auto-merge on, as gh does, since only that waits for checks and reviews.
func (f *Forge) Merge(ctx context.Context, pull task.PullRequest, merge task.Merge) (task.PullRequest, error) {
	op, vars := opMerge, variables{"id": pull.NodeID, "head": merge.Head}
	if merge.Auto {
		op = opAutoMerge
	}
	if merge.Method != "" {
		vars["method"] = strings.ToUpper(string(merge.Method))
	}
	after, err := f.change(ctx, pull.Ref.Repo, numbered(pull.Ref.Repo, pull.Ref.Number), op, vars)
	if causeOf(err) != rejected {
		return after, err
	}
	if merge.Method == "" && text.Says(err.Error(), "auto merge is not allowed") {
		return f.enqueue(ctx, pull, merge.Head)
	}
	return after, &asuser.RefusedError{Err: err}
}

// enqueue is the way into the queue of a repository that allows no auto-merge. It takes only what is ready.
func (f *Forge) enqueue(ctx context.Context, pull task.PullRequest, head task.SHA) (task.PullRequest, error) {
	if _, err := write[identified](ctx, f, pull, opEnqueue, variables{"id": pull.NodeID, "head": head}); err != nil {
		if causeOf(err) == rejected {
			err = fmt.Errorf("%w; %s allows no auto-merge, so queue it once it is ready", err, pull.Ref.Repo)
		}
		return task.PullRequest{}, err
	}
	return task.Only(f.Fetch(ctx, pull.Ref.Repo.Host, []task.PullRef{pull.Ref}))
}

// dequeuedNode is a removal from the merge queue.
type dequeuedNode struct {
	dated
	Actor  *actor
	Reason string `gh:"optional"`
}

// leftToMerge reports whether the queue let the pull request go by merging it, which can show a moment before its state does.
func (n dequeuedNode) leftToMerge() bool {
	return strings.EqualFold(n.Reason, "merged") || strings.EqualFold(n.Reason, "merge")
}

// readQueue fills in the last removal from the merge queue.
func readQueue(pull *task.PullRequest, removals list[dequeuedNode]) {
	for _, last := range removals.Nodes {
		if last.leftToMerge() {
			pull.InMergeQueue = pull.State == task.PullOpen
			return
		}
		reason := strings.ReplaceAll(strings.ToLower(text.Line(last.Reason)), "_", " ")
		pull.Ejection = &task.Ejection{At: last.CreatedAt, By: last.Actor.account().Login, Reason: text.Brief(reason)}
	}
}
