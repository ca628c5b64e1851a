package gitea

import (
	"slices"
	"strconv"
	"strings"

	"pablo/adapters/forge/forgekit"
	"pablo/core/forge"
	"pablo/core/task"
	"pablo/core/tracker"
)

// location is an issue or a pull request, which share one run of numbers.
type location struct {
	repo   task.Repo
	number int
	pull   bool
}

func locate(host task.Host, owner, name, digits string) (location, bool) {
	number, ok := forgekit.Number(digits)
	return location{repo: task.Repo{Host: host, Owner: owner, Name: name}, number: number}, ok && host != "" && forgekit.IsName(owner) && forgekit.IsName(name)
}

// parseURL knows only the hosts that tea is logged in to, and home: an issue's address looks the same on other forges.
func (c client) parseURL(address string, home task.Host) (location, bool) {
	if strings.ContainsAny(address, " \t\n") || !strings.Contains(address, "/") {
		return location{}, false
	}
	for _, site := range append(c.sites(), forge.Site{Host: home}) {
		below, _ := forge.Below(site.Host, address)
		if path := strings.Split(below, "/"); len(path) >= 4 && slices.Contains([]string{"issues", "pulls"}, path[2]) {
			found, ok := locate(site.Host, path[0], path[1], path[3])
			found.pull = path[2] == "pulls"
			return found, ok
		}
	}
	return location{}, false
}

// ParsePull recognises the URL of a pull request, or of one of its tabs.
func (f *Forge) ParsePull(address string) (task.PullRef, bool) {
	found, ok := f.tea.parseURL(strings.TrimSpace(address), "")
	if !ok || !found.pull {
		return task.PullRef{}, false
	}
	return task.PullRef{Repo: found.repo, Number: found.number}, true
}

// Parse recognises 12, #12, owner/name#12 and an issue's URL. It also takes a pull request's, so that Read can say what to do with it.
func (i *Issues) Parse(text string, scope tracker.Scope) (task.IssueRef, bool) {
	text = strings.TrimSpace(text)
	home := scope.Repo
	found, ok := i.tea.parseURL(text, home.Host)
	switch repo, digits, hashed := strings.Cut(text, "#"); {
	case ok:
	case !hashed || repo == "":
		found, ok = locate(home.Host, home.Owner, home.Name, strings.TrimPrefix(text, "#"))
	default:
		owner, name, _ := strings.Cut(repo, "/")
		found, ok = locate(home.Host, owner, name, digits)
	}
	if !ok {
		return task.IssueRef{}, false
	}
	if found.repo.Is(home) {
		found.repo = home
	}
	return issueRef(found.repo, found.number), true
}

func issueRef(repo task.Repo, number int) task.IssueRef {
	return task.IssueRef{Tracker: TrackerName, Key: task.IssueKey("#" + strconv.Itoa(number)), Repo: repo}
}

// Mentioned lists the issues that a pull request seems to be about.
func (i *Issues) Mentioned(branch task.Branch, title, body string, scope tracker.Scope) []task.IssueRef {
	return forgekit.Mentioned(branch, title, body, scope, i.Parse)
}

// Reference is the line that makes the server close the issue when the pull request merges.
func (i *Issues) Reference(issue task.Issue, repo task.Repo) string {
	return forgekit.Closes(issue, repo)
}
