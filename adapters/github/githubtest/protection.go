package githubtest

import "pablo/core/task"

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
		}
	}
	return object{"name": branch, "target": r.showCommit(tip), "refUpdateRule": classic, "rules": listed(rules, func(rule object) object { return rule })}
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
		}},
	}
}
