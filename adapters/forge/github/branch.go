package github

import (
	"context"
	"slices"

	"pablo/core/task"
	"pablo/core/text"
)

// BranchUse says what a branch means to other people. One that does not exist means nothing to them.
func (f *Forge) BranchUse(ctx context.Context, repo task.Repo, branch task.Branch) (task.BranchUse, error) {
	type rule struct{ Type string }
	type answer struct {
		DefaultBranchRef *named
		Ref              *struct {
			RefUpdateRule *struct{}
			Rules         list[rule] `gh:"optional"`
		}
		PullRequests list[struct {
			Number          int
			ViewerDidAuthor bool
		}]
	}
	reply, err := lookUpOne[answer](ctx, f.gh, repo.Host, repo.String(), opBranchUse, repoVars(repo).with("branch", branch).with("ref", "refs/heads/"+branch))
	if err != nil {
		return task.BranchUse{}, err
	}
	use := task.BranchUse{Default: reply.DefaultBranchRef != nil && reply.DefaultBranchRef.Name == string(branch)}
	if ref := reply.Ref; ref != nil {
		// Other rules, such as those on signatures or names, often cover every branch.
		guards := []string{"NON_FAST_FORWARD", "UPDATE", "PULL_REQUEST", "MERGE_QUEUE", "REQUIRED_STATUS_CHECKS"}
		use.Protected = ref.RefUpdateRule != nil || slices.ContainsFunc(ref.Rules.Nodes, func(r rule) bool { return slices.Contains(guards, r.Type) })
	}
	for _, pull := range reply.PullRequests.Nodes {
		if !pull.ViewerDidAuthor {
			use.BaseOf = append(use.BaseOf, task.PullRef{Repo: repo, Number: pull.Number})
		}
	}
	return use, nil
}

// rulesNode has what a branch requires, by a classic protection rule and by rulesets.
type rulesNode struct {
	RefUpdateRule *struct {
		RequiredStatusCheckContexts    nodes[string] `gh:"optional"`
		RequiredApprovingReviewCount   int           `gh:"optional"`
		RequiresConversationResolution bool
		RequiresCodeOwnerReviews       bool
	}
	Rules list[struct {
		Parameters struct {
			RequiredStatusChecks           []struct{ Context string } `gh:"optional"`
			RequiredApprovingReviewCount   int                        `gh:"optional"`
			RequiredReviewThreadResolution bool                       `gh:"optional"`
			RequireCodeOwnerReview         bool                       `gh:"optional"`
		} `gh:"optional"`
	}] `gh:"optional"`
}

func (n *rulesNode) wantsCodeOwners() bool {
	if n == nil {
		return false
	}
	for _, rule := range n.Rules.Nodes {
		if rule.Parameters.RequireCodeOwnerReview {
			return true
		}
	}
	return n.RefUpdateRule != nil && n.RefUpdateRule.RequiresCodeOwnerReviews
}

// rules are the strictest of all that apply.
func (n *rulesNode) rules() *task.BranchRules {
	if n == nil {
		return nil
	}
	var rules task.BranchRules
	require := func(check string) {
		if name := text.Line(check); !slices.Contains(rules.Checks, name) {
			rules.Checks = append(rules.Checks, name)
		}
	}
	if classic := n.RefUpdateRule; classic != nil {
		rules.Approvals, rules.Resolved = classic.RequiredApprovingReviewCount, classic.RequiresConversationResolution
		for _, check := range classic.RequiredStatusCheckContexts {
			require(check)
		}
	}
	for _, rule := range n.Rules.Nodes {
		wants := rule.Parameters
		rules.Approvals, rules.Resolved = max(rules.Approvals, wants.RequiredApprovingReviewCount), rules.Resolved || wants.RequiredReviewThreadResolution
		for _, check := range wants.RequiredStatusChecks {
			require(check.Context)
		}
	}
	return &rules
}
