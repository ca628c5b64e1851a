package github

import (
	"cmp"
	"net/url"
	"strings"

	"pablo/adapters/forge/forgekit"
	"pablo/core/task"
	"pablo/core/tracker"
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

// Mentioned lists the issues that a pull request seems to be about.
func (i *Issues) Mentioned(branch task.Branch, title, body string, scope tracker.Scope) []task.IssueRef {
	return forgekit.Mentioned(branch, title, body, scope, i.Parse)
}

// Reference is the line that makes GitHub link a pull request in repo to the issue.
func (i *Issues) Reference(issue task.Issue, repo task.Repo) string {
	return forgekit.Closes(issue, repo)
}

// location is an issue or a pull request, which share one run of numbers.
type location struct {
	repo   task.Repo
	number int
	pull   bool
}

func locate(host task.Host, owner, name, digits string) (location, bool) {
	number, ok := forgekit.Number(digits)
	return location{repo: task.Repo{Host: host, Owner: owner, Name: name}, number: number}, ok && forgekit.IsName(string(host)) && forgekit.IsName(owner) && forgekit.IsName(name)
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
