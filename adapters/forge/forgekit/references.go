package forgekit

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pablo/core/task"
	"pablo/core/text"
	"pablo/core/tracker"
)

const referenceForms = `(https?://[^\s/]+(?:/[\w.-]+){2,}/(?:issues|work_items)/\d+|[\w.-]+(?:/[\w.-]+)+#\d+|#\d+)\b`

var (
	closingReference = text.Pattern(`(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+` + referenceForms)
	anyReference     = text.Pattern(`(?:^|[^\w&/#.-])` + referenceForms)
	// Templates explain themselves in comments, with sample numbers.
	notProse = text.Pattern("(?s)<!--.*?-->|```.*?```|`[^`\n]*`")

	leadingNumber = text.Pattern(`(?i)^(?:(?:issues?|gh)[-_]?)?#?([1-9]\d{0,6})(?:[-_]|$)`)
	dateOrVersion = text.Pattern(`^(?:(?:19|20)\d\d[-_](?:\d\d?|\d{4}|[qQ]\d)(?:[-_]|$)|\d\d?[-_]\d\d?[-_](?:19|20)\d\d|\d+(?:[-_](?:\d+|x|stable))+$)`)
)

// Mentioned lists the issues that follow a closing keyword, then the one that the branch is named
// after, then those in the title and in the body. parse is the tracker's Parse.
func Mentioned(branch task.Branch, title, body string, scope tracker.Scope, parse func(string, tracker.Scope) (task.IssueRef, bool)) []task.IssueRef {
	body = notProse().ReplaceAllString(body, " ")
	return parseAll(scope, parse, slices.Concat(
		captures(closingReference(), title), captures(closingReference(), body), branchNumbers(branch),
		captures(anyReference(), title), captures(anyReference(), body),
	))
}

// Closed lists the issues that follow a closing keyword.
func Closed(body string, scope tracker.Scope, parse func(string, tracker.Scope) (task.IssueRef, bool)) []task.IssueRef {
	return parseAll(scope, parse, captures(closingReference(), notProse().ReplaceAllString(body, " ")))
}

func parseAll(scope tracker.Scope, parse func(string, tracker.Scope) (task.IssueRef, bool), mentions []string) (refs []task.IssueRef) {
	for _, mention := range mentions {
		// Others write these texts, and must not get to choose a host for the CLI to call.
		ref, ok := parse(mention, scope)
		if ok && ref.Repo.Host.Is(scope.Repo.Host) && !slices.ContainsFunc(refs, ref.Is) {
			refs = append(refs, ref)
		}
	}
	return refs
}

// Closes is the line that makes a forge link a pull request in repo to the issue.
func Closes(issue task.Issue, repo task.Repo) string {
	if issue.Ref.Repo.Is(repo) {
		return "Closes " + string(issue.Ref.Key)
	}
	return "Closes " + issue.Ref.Repo.String() + string(issue.Ref.Key)
}

func captures(pattern *regexp.Regexp, text string) []string {
	var found []string
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

// branchNumbers is the number that first leads a part of the branch's name, if any.
func branchNumbers(branch task.Branch) []string {
	for part := range strings.SplitSeq(string(branch), "/") {
		if slices.Contains([]string{"release", "releases", "dependabot", "renovate"}, strings.ToLower(part)) {
			break
		}
		if numbers := captures(leadingNumber(), part); numbers != nil && !dateOrVersion().MatchString(part) {
			return numbers
		}
	}
	return nil
}

// Number takes what fits GraphQL's Int.
func Number(digits string) (int, bool) {
	number, err := strconv.ParseUint(digits, 10, 31)
	return int(number), err == nil && number > 0
}

// IsName reports whether a word can be part of a repository's path.
func IsName(name string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"
	return strings.Trim(name, ".-") != "" && strings.Trim(name, allowed) == ""
}
