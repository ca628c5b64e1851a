package githubtest

import (
	"maps"
	"slices"

	"pablo/core/task"
)

// Protection is what a branch requires of the pull requests into it.
type Protection struct {
	// Ruleset shows it as a ruleset, where otherwise it is a classic protection rule.
	Ruleset   bool
	Checks    []string
	Approvals int
	// CodeOwner, if set, must be among those who approve.
	CodeOwner task.Login
	// Resolved wants every thread resolved.
	Resolved bool
	// Linear forbids merge commits in a classic rule, and Methods are all that a ruleset allows.
	Linear  bool
	Methods []string
}

// Protect protects a branch.
func (r *Repo) Protect(branch task.Branch, protection Protection) {
	defer r.s.lock()()
	r.protections[branch] = protection
}

func (r *Repo) showRef(branch task.Branch) object {
	tip := r.tip(branch)
	if tip == "" {
		return nil
	}
	var classic object
	var rules []object
	switch protection, protected := r.protections[branch]; {
	case protection.Ruleset:
		rules = protection.showRules()
	case protected:
		classic = object{
			"pattern": branch, "requiredStatusCheckContexts": append([]string{}, protection.Checks...),
			"requiredApprovingReviewCount": protection.Approvals, "requiresConversationResolution": protection.Resolved,
			"requiresCodeOwnerReviews": protection.CodeOwner != "", "requiresLinearHistory": protection.Linear,
		}
	}
	return object{"__typename": "Ref", "name": branch, "target": r.showCommit(tip), "refUpdateRule": classic, "rules": listed(rules, func(rule object) object { return rule })}
}

func (p Protection) showRules() []object {
	checks := []object{}
	for _, name := range p.Checks {
		checks = append(checks, object{"context": name})
	}
	return []object{
		{"type": "NON_FAST_FORWARD", "parameters": nil},
		{"type": "REQUIRED_STATUS_CHECKS", "parameters": object{"__typename": "RequiredStatusChecksParameters", "requiredStatusChecks": checks}},
		{"type": "PULL_REQUEST", "parameters": object{
			"__typename": "PullRequestParameters", "requiredApprovingReviewCount": p.Approvals, "requiredReviewThreadResolution": p.Resolved,
			"requireCodeOwnerReview": p.CodeOwner != "", "allowedMergeMethods": p.Methods,
		}},
	}
}

func (p *Pull) verdicts() map[task.Login]task.ReviewState {
	verdicts := map[task.Login]task.ReviewState{}
	for _, r := range p.reviews {
		if r.by != Outsider && (r.state == task.ReviewApproved || r.state == task.ReviewChangesRequested) {
			verdicts[r.by] = r.state
		}
	}
	return verdicts
}

// awaitedOwners has the code owner, until they have given a verdict.
func (p *Pull) awaitedOwners() []task.Login {
	if owner := p.repo.protections[p.base].CodeOwner; owner != "" && p.verdicts()[owner] == "" {
		return []task.Login{owner}
	}
	return nil
}

func (p *Pull) reviewDecision() any {
	verdicts := p.verdicts()
	switch wants := p.repo.protections[p.base]; {
	case wants.Approvals == 0:
		return nil
	case slices.Contains(slices.Collect(maps.Values(verdicts)), task.ReviewChangesRequested):
		return "CHANGES_REQUESTED"
	case len(verdicts) < wants.Approvals, len(p.awaitedOwners()) > 0:
		return "REVIEW_REQUIRED"
	}
	return "APPROVED"
}

func (p *Pull) mergeState() string {
	wants, states := p.repo.protections[p.base], map[string]task.CheckState{}
	for _, check := range p.repo.checks[p.head] {
		states[check.Name] = check.State
	}
	switch decision := p.reviewDecision(); {
	case p.conflicting:
		return "DIRTY"
	case decision != nil && decision != "APPROVED", len(p.awaitedOwners()) > 0,
		slices.ContainsFunc(wants.Checks, func(name string) bool { return states[name].Verdict() != task.Green }),
		wants.Resolved && slices.ContainsFunc(p.threads, func(t *thread) bool { return !t.resolved }):
		return "BLOCKED"
	}
	return "CLEAN"
}
