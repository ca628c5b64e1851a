package gitlab

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"pablo/adapters/forge/forgekit"
	"pablo/core/forge"
	"pablo/core/task"
	"pablo/core/tracker"
)

// hosts are those whose addresses are taken for GitLab's. An address alone does not say where a server's path prefix ends.
func (c *client) hosts(more ...task.Host) []task.Host {
	return slices.Concat(more, each(c.sites(), func(s site) task.Host { return s.Host }), []task.Host{publicHost})
}

// projectAt takes a path of any depth, and refuses what cannot be a project's.
func projectAt(host task.Host, path string) (task.Repo, bool) {
	names := strings.Split(path, "/")
	return task.RepoAt(host, path), len(names) > 1 && !slices.ContainsFunc(names, func(name string) bool { return !forgekit.IsName(name) })
}

// pageAt takes apart the address of a project's page, such as https://gitlab.com/acme/tools/app/-/issues/12.
func pageAt(address string, hosts []task.Host) (repo task.Repo, below []string, is bool) {
	if strings.ContainsAny(address, " \t\n") {
		return repo, nil, false
	}
	for _, host := range hosts {
		whole, on := forge.Below(host, address)
		// A group's pages, such as its epics, are under groups/, which is no name that a group can have.
		if path, page, has := strings.Cut(whole, "/-/"); on && has && !strings.HasPrefix(path, "groups/") {
			repo, is = projectAt(host, path)
			return repo, strings.Split(page, "/"), is
		}
	}
	return repo, nil, false
}

// locate recognises the address of something of one of the kinds, or of one of its tabs.
func locate(address string, hosts []task.Host, kinds ...string) (place, bool) {
	repo, below, is := pageAt(address, hosts)
	if !is || len(below) < 2 || !slices.Contains(kinds, below[0]) {
		return place{}, false
	}
	number, is := forgekit.Number(below[1])
	return place{repo, number}, is
}

// ParsePull recognises the URL of a merge request, or of one of its tabs.
func (f *Forge) ParsePull(address string) (task.PullRef, bool) {
	address = strings.TrimSpace(address)
	// A server that glab does not know yet is taken to have no prefix.
	unknown, _, _ := strings.Cut(string(forge.HostAt(address)), "/")
	at, is := locate(address, append(f.hosts(), task.Host(unknown)), "merge_requests")
	if !is {
		return task.PullRef{}, false
	}
	return pullRef(at.repo, at.number), true
}

func issueRef(at place) task.IssueRef {
	return task.IssueRef{Tracker: Tracker, Key: task.IssueKey("#" + strconv.Itoa(at.number)), Repo: at.repo}
}

// Parse recognises 12, #12, group/project#12 and an issue's URL.
func (i *Issues) Parse(text string, scope tracker.Scope) (task.IssueRef, bool) {
	text = strings.TrimSpace(text)
	at, is := locate(text, i.hosts(scope.Repo.Host), "issues", "work_items")
	if !is {
		at, is = parseKey(text, scope.Repo)
	}
	if !is {
		return task.IssueRef{}, false
	}
	if at.repo.Is(scope.Repo) {
		at.repo = scope.Repo
	}
	return issueRef(at), true
}

func parseKey(text string, home task.Repo) (place, bool) {
	path, digits, hashed := strings.Cut(text, "#")
	if !hashed {
		path, digits = "", text
	}
	repo, named := projectAt(cmp.Or(home.Host, publicHost), cmp.Or(path, home.String()))
	number, numbered := forgekit.Number(digits)
	return place{repo, number}, named && numbered
}

// Mentioned lists the issues that a branch, title and description seem to be about, likeliest first.
func (i *Issues) Mentioned(branch task.Branch, title, body string, scope tracker.Scope) []task.IssueRef {
	return forgekit.Mentioned(branch, title, body, scope, i.Parse)
}

// Reference is the line that makes GitLab close the issue when a merge request in repo merges.
func (i *Issues) Reference(issue task.Issue, repo task.Repo) string {
	return forgekit.Closes(issue, repo)
}

// linkedIssue is one that REST lists as having to do with something.
type linkedIssue struct {
	WebURL   string `json:"web_url"`
	LinkType string `json:"link_type"`
}

func (l linkedIssue) ref(near task.Repo) (task.IssueRef, bool) {
	at, is := locate(l.WebURL, []task.Host{near.Host}, "issues", "work_items")
	if at.repo.Is(near) {
		at.repo = near
	}
	return issueRef(at), is
}
