package github

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"pablo/core/task"
	"pablo/core/tracker"
)

func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

const referenceForms = `(https?://[^\s/]+/[\w.-]+/[\w.-]+/issues/\d+|[\w.-]+/[\w.-]+#\d+|#\d+)\b`

var (
	closingReference = lazyPattern(`(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+` + referenceForms)
	anyReference     = lazyPattern(`(?:^|[^\w&/#.-])` + referenceForms)
	// Templates explain themselves in comments, with sample numbers.
	notProse = lazyPattern("(?s)<!--.*?-->|```.*?```|`[^`\n]*`")

	leadingNumber = lazyPattern(`(?i)^(?:(?:issues?|gh)[-_]?)?#?([1-9]\d{0,6})(?:[-_]|$)`)
	dateOrVersion = lazyPattern(`^(?:(?:19|20)\d\d[-_](?:\d\d?|\d{4}|[qQ]\d)(?:[-_]|$)|\d\d?[-_]\d\d?[-_](?:19|20)\d\d|\d+(?:[-_](?:\d+|x|stable))+$)`)
)

// ParsePull recognises the URL of a pull request, or of one of its tabs.
func (f *Forge) ParsePull(address string) (task.PullRef, bool) {
	found, ok := parseURL(strings.TrimSpace(address))
	if !ok || !found.pull {
		return task.PullRef{}, false
	}
	return task.PullRef{Repo: found.repo, Number: found.number}, true
}

// Parse recognises 12, #12, owner/name#12, an issue's URL and that of a project board showing one.
// It also takes a pull request's URL, so that Read can say what to do with it.
func (i *Issues) Parse(text string, scope tracker.Scope) (task.IssueRef, bool) {
	text = strings.TrimSpace(text)
	found, ok := parseURL(text)
	if !ok {
		found, ok = parseKey(text, scope.Repo)
	}
	if !ok {
		return task.IssueRef{}, false
	}
	if found.repo.Is(scope.Repo) {
		found.repo = scope.Repo
	}
	return issueRef(found.repo, found.number), true
}

// Mentioned lists the issues that follow a closing keyword, then the one that the branch is named
// after, then those in the title and in the body.
func (i *Issues) Mentioned(branch task.Branch, title, body string, scope tracker.Scope) []task.IssueRef {
	body = notProse().ReplaceAllString(body, " ")
	var refs []task.IssueRef
	for _, mention := range slices.Concat(
		captures(closingReference(), title), captures(closingReference(), body), branchNumbers(branch),
		captures(anyReference(), title), captures(anyReference(), body),
	) {
		// Others write these texts, and must not get to choose a host for gh to call.
		ref, ok := i.Parse(mention, scope)
		if ok && strings.EqualFold(string(ref.Repo.Host), string(scope.Repo.Host)) && !slices.ContainsFunc(refs, ref.Is) {
			refs = append(refs, ref)
		}
	}
	return refs
}

// Reference is the line that makes GitHub link a pull request in repo to the issue.
func (i *Issues) Reference(issue task.Issue, repo task.Repo) string {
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

// location is an issue or a pull request, which share one run of numbers.
type location struct {
	repo   task.Repo
	number int
	pull   bool
}

func locate(host task.Host, owner, name, digits string) (location, bool) {
	number, ok := parseNumber(digits)
	return location{repo: task.Repo{Host: host, Owner: owner, Name: name}, number: number}, ok && isName(string(host)) && isName(owner) && isName(name)
}

func parseKey(text string, home task.Repo) (location, bool) {
	repo, digits, hashed := strings.Cut(text, "#")
	switch {
	case !hashed:
		return locate(home.Host, home.Owner, home.Name, text)
	case repo == "":
		return locate(home.Host, home.Owner, home.Name, digits)
	}
	owner, name, _ := strings.Cut(repo, "/")
	return locate(cmp.Or(home.Host, publicHost), owner, name, digits)
}

func parseURL(text string) (location, bool) {
	if first, _, _ := strings.Cut(text, "/"); strings.Contains(first, ".") {
		text = "https://" + text
	}
	address, err := url.Parse(text)
	if err != nil || address.Scheme != "https" && address.Scheme != "http" || strings.ContainsAny(text, " \t") {
		return location{}, false
	}
	host := task.Host(strings.TrimPrefix(strings.ToLower(address.Hostname()), "www."))
	path := strings.Split(strings.Trim(address.Path, "/"), "/")
	if shown := strings.Split(address.Query().Get("issue"), "|"); len(shown) == 3 {
		return locate(host, shown[0], shown[1], shown[2])
	}
	if len(path) < 4 || path[2] != "issues" && path[2] != "pull" {
		return location{}, false
	}
	found, ok := locate(host, path[0], path[1], path[3])
	found.pull = path[2] == "pull"
	return found, ok
}

// parseNumber takes what fits GraphQL's Int.
func parseNumber(digits string) (int, bool) {
	number, err := strconv.ParseUint(digits, 10, 31)
	return int(number), err == nil && number > 0
}

func isName(name string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"
	return strings.Trim(name, ".-") != "" && strings.Trim(name, allowed) == ""
}
