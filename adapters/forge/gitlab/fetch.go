package gitlab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"pablo/adapters/forge/forgekit"
	"pablo/core/fault"
	"pablo/core/task"
	"pablo/core/text"
)

// pullNode is a whole merge request, but for its label events and the later pages of its jobs and discussions.
type pullNode struct {
	probeNode
	summaryFieldsNode
	Description, TargetBranch, AutoMergeStrategy  string
	TargetBranchExists, HasCi                     bool
	CommitCount, ApprovalsRequired, ApprovalsLeft int
	MergedAt, ClosedAt                            time.Time
	ApprovedBy                                    page[account]
	Reviewers                                     page[reviewer]
	Labels                                        labelList
	Page                                          page[discussion]
	HeadPipeline                                  *pipeline
	// ChangeRequesters is null without the licence that makes their requests block a merge.
	ChangeRequesters *page[account]
}

// settings are a project's. They hold for merge requests onto any of its branches.
type settings struct {
	OnlyAllowMergeIfPipelineSucceeds, OnlyAllowMergeIfAllDiscussionsAreResolved bool

	Repository      struct{ RootRef string }
	UserPermissions struct{ ReadCommitStatus bool }
}

var errPreparing = errors.New("GitLab is still preparing it; try again in a moment")

// askPulls has a question for every few merge requests of a project.
func askPulls(places []place, atOnce int) lookUps {
	const jobsAtFirst = 50
	answers := lookUp(places, "mergeRequests", factFields, factCost, atOnce)
	for _, q := range answers.questions {
		q.field, q.vars["jobs"] = strings.TrimSuffix(q.field, "}")+" "+settingFields+"}", jobsAtFirst
	}
	return answers
}

// Fetch reads merge requests in full, through every page.
func (f *Forge) Fetch(ctx context.Context, host task.Host, pulls []task.PullRef) ([]task.Result[task.PullRequest], error) {
	const atOnce = 5
	asked := time.Now()
	places := each(pulls, func(ref task.PullRef) place { return place{ref.Repo, ref.Number} })
	answers := askPulls(places, atOnce)
	if err := f.ask(ctx, host, answers.questions...); err != nil && (fault.IsOutage(err) || len(pulls) == 1) {
		return nil, err
	}
	results, err := forgekit.Each(ctx, places, func(ctx context.Context, at place) (task.PullRequest, error) {
		pull, err := f.readPull(ctx, answers, at)
		pull.Fetched = asked
		return pull, forgekit.About(nameOf(pullRef(at.repo, at.number)), err)
	})
	f.recheck(ctx, results)
	return results, err
}

func (f *Forge) fetch(ctx context.Context, pull task.PullRef) (task.PullRequest, error) {
	return task.Only(f.Fetch(ctx, pull.Repo.Host, []task.PullRef{pull}))
}

func (f *Forge) readPull(ctx context.Context, answers lookUps, at place) (task.PullRequest, error) {
	// One that is too much for GitLab must not fail those that were asked for with it.
	if q := answers.of[at]; q.err != nil && forgekit.StatusOf(q.err) != http.StatusNotFound && q.vars["first"] != 1 {
		answers = askPulls([]place{at}, 1)
		if err := f.ask(ctx, at.repo.Host, answers.questions...); err != nil {
			return task.PullRequest{}, err
		}
	}
	node, err := found[pullNode](answers, at)
	if err != nil {
		return task.PullRequest{}, err
	}
	project, err := read[settings](answers.of[at])
	pull := node.facts(at.repo, answers.of[at].user)
	if err != nil || pull.Head == "" && pull.State == task.PullOpen {
		return pull, cmp.Or(err, errPreparing)
	}
	awaited, err := f.readChecks(ctx, node, project, &pull)
	if err == nil {
		pull.Rules, err = f.readRules(ctx, node, project, pull, awaited)
	}
	if err == nil {
		err = f.readDiscussion(ctx, node, &pull)
	}
	if err != nil {
		return pull, err
	}
	labels, err := f.labelSignals(ctx, at.repo, mergeRequestPath(pull.Ref, ""))
	pull.Signals = byTime(append(labels, pull.Signals...))
	return pull, err
}

func (n pullNode) facts(repo task.Repo, user task.Login) task.PullRequest {
	pull := task.PullRequest{
		PullSummary: summaryNode{n.numbered, n.summaryFieldsNode}.summary(repo, user),
		Head:        task.SHA(text.Line(string(n.DiffHeadSha))),
		HeadRef:     fmt.Sprintf("refs/merge-requests/%d/head", n.number()),
		Base:        task.Branch(text.Line(n.TargetBranch)),
		Activity:    task.Activity{Labels: n.Labels.names()},
		User:        user, Fingerprint: n.fingerprint(),
	}
	switch pull.State {
	case task.PullMerged:
		pull.Ended = cmp.Or(n.MergedAt, n.UpdatedAt)
	case task.PullClosed:
		pull.Ended = cmp.Or(n.ClosedAt, n.UpdatedAt)
	default:
		pull.InMergeQueue = n.AutoMergeEnabled && n.AutoMergeStrategy == "merge_train"
		pull.AutoMerge = n.AutoMergeEnabled && !pull.InMergeQueue
		pull.Mergeability, pull.ReviewDecision = n.mergeability(), n.reviewDecision()
		pull.MergeState, pull.BlockedBy = n.mergeState()
	}
	return pull
}

func (n pullNode) mergeability() task.Mergeability {
	switch {
	case n.MergeStatusEnum == "CAN_BE_MERGED":
		return task.Mergeable
	// One with no commits or no branch cannot be merged either, and conflicts with nothing.
	case n.MergeStatusEnum == "CANNOT_BE_MERGED" && n.CommitCount > 0 && n.TargetBranchExists && n.DetailedMergeStatus != "COMMITS_STATUS":
		return task.Conflicting
	}
	return task.MergeUnknown
}

// mergeState has a reason for the blocks that the other facts do not show. GitLab gives one reason at a time, from a list that grows.
func (n pullNode) mergeState() (state task.MergeState, reason string) {
	switch n.DetailedMergeStatus {
	case "MERGEABLE":
		return task.MergeAllowed, ""
	case "UNCHECKED", "CHECKING", "PREPARING", "APPROVALS_SYNCING", "NOT_OPEN", "": // it is open, so it is being merged
		return task.MergeUndecided, ""
	case "NEED_REBASE":
		return task.MergeBehind, ""
	}
	reasons := map[string]string{
		"BLOCKED_STATUS":               "a merge request that it depends on has not merged",
		"COMMITS_STATUS":               "its branch is gone, or has no commits",
		"CI_MUST_PASS":                 "its pipeline must succeed",
		"CI_STILL_RUNNING":             "its pipeline is still running",
		"EXTERNAL_STATUS_CHECKS":       "its external status checks must pass",
		"JIRA_ASSOCIATION":             "its title or description must name a Jira issue",
		"LOCKED_PATHS":                 "it changes paths that somebody has locked",
		"LOCKED_LFS_FILES":             "it changes LFS files that somebody has locked",
		"MERGE_TIME":                   "it is set to merge after a later time",
		"REQUESTED_CHANGES":            "a reviewer has requested changes",
		"SECURITY_POLICIES_VIOLATIONS": "it violates a security policy",
		"TITLE_NOT_MATCHING":           "its title does not match the project's pattern",
	}
	return task.MergeBlocked, cmp.Or(reasons[n.DetailedMergeStatus], inWords(n.DetailedMergeStatus))
}

func inWords(constant string) string {
	return strings.ReplaceAll(strings.ToLower(text.Line(constant)), "_", " ")
}

func (n pullNode) reviewDecision() task.ReviewDecision {
	switch status := n.DetailedMergeStatus; {
	case status == requestedChanges:
		return task.DecidedChangesRequested
	case n.ApprovalsLeft > 0, status == "NOT_APPROVED", status == "CODE_OWNERS_APPROVAL":
		return task.DecidedReviewRequired
	case n.ApprovalsRequired > 0:
		return task.DecidedApproved
	}
	return ""
}

func (f *Forge) readRules(ctx context.Context, n pullNode, project settings, pull task.PullRequest, awaited []string) (*task.BranchRules, error) {
	if !n.TargetBranchExists {
		return nil, nil
	}
	// One person may satisfy two rules, and another's approval none, so it goes by what is left.
	given := len(n.ApprovedBy.Nodes)
	rules := &task.BranchRules{
		Default: n.TargetBranch == project.Repository.RootRef, Approvals: min(given, n.ApprovalsRequired),
		AutoChecks: awaited, Resolved: project.OnlyAllowMergeIfAllDiscussionsAreResolved,
	}
	if project.OnlyAllowMergeIfPipelineSucceeds {
		rules.Checks, rules.AutoChecks = awaited, nil
	}
	if n.ApprovalsLeft > 0 {
		rules.Approvals = given + n.ApprovalsLeft
	}
	if rules.Default {
		return rules, nil
	}
	base, err := f.branch(ctx, pull.Ref.Repo, pull.Base)
	if forgekit.StatusOf(err) == http.StatusNotFound {
		return nil, nil
	}
	rules.Protected, rules.OfProject = base.Protected, true
	return rules, err
}

// recheck has GitLab work out whether merge requests conflict, which after a push to their base it does only when
// REST or a person asks. The next probe sees the outcome, and should this fail, the next fetch asks again.
func (f *Forge) recheck(ctx context.Context, results []task.Result[task.PullRequest]) {
	unknown := map[task.Repo][]string{}
	for _, result := range results {
		if pull := result.Value; pull.State == task.PullOpen && pull.Mergeability == task.MergeUnknown {
			unknown[pull.Ref.Repo] = append(unknown[pull.Ref.Repo], fmt.Sprintf("&iids%%5B%%5D=%d", pull.Ref.Number))
		}
	}
	for repo, iids := range unknown {
		for some := range slices.Chunk(iids, pageSize) {
			_ = f.do(ctx, repo, "GET", "/merge_requests?with_merge_status_recheck=true&per_page=100"+strings.Join(some, ""), nil)
		}
	}
}
