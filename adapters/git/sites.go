package git

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"pablo/core/forge"
	"pablo/core/task"
)

// onSite names the repository at an address as the login that leads there does: its host has the port and the
// path prefix of the web address, whichever way git goes.
func (c *Client) onSite(at address) (best task.Repo, found bool) {
	if c.options.Sites == nil || task.Host(at.host) == github {
		return best, false
	}
	bestFit := 0
	for _, site := range c.options.Sites() {
		if path, fit := at.on(site); fit > bestFit && strings.Contains(path, "/") {
			best, bestFit = task.RepoAt(site.Host, path), fit
		}
	}
	return best, bestFit > 0
}

// on is the address's path on a site, and how well the two fit. Zero is not at all.
func (at address) on(site forge.Site) (path string, fit int) {
	if !at.overSSH {
		if path, is := forge.Below(site.Host, at.scheme+"://"+at.host+":"+cmp.Or(at.port, usualPort(at.scheme))+"/"+at.path); is {
			return path, len(site.Host) // one site may lie under another's path
		}
		return "", 0
	}
	web, webErr := url.Parse("//" + string(site.Host))
	ssh, sshErr := url.Parse("//" + site.SSH)
	switch {
	case sshErr == nil && strings.EqualFold(ssh.Hostname(), at.host) && cmp.Or(ssh.Port(), "22") == cmp.Or(at.port, "22"):
		return at.path, 3
	case sshErr == nil && strings.EqualFold(ssh.Hostname(), at.host):
		return at.path, 2
	case webErr == nil && strings.EqualFold(web.Hostname(), at.host):
		return at.path, 1
	}
	return "", 0
}

func usualPort(scheme string) string {
	if scheme == "http" {
		return "80"
	}
	return "443"
}

// asNamed is the repository that the configuration names, which has no port. Among the logins to one name, that of a remote comes first.
func (c *Client) asNamed(want task.Repo, remotes []candidate) task.Repo {
	if c.options.Sites == nil || want.Host == "" || want.Host == github {
		return want
	}
	best, found := want, false
	for _, site := range c.options.Sites() {
		web, err := url.Parse("//" + string(site.Host))
		if err != nil {
			continue
		}
		path, is := forge.Below(task.Host(web.Hostname()+web.Path), string(want.Host)+"/"+want.String())
		if !is || !strings.Contains(path, "/") {
			continue
		}
		repo := task.RepoAt(site.Host, path)
		if slices.ContainsFunc(remotes, func(r candidate) bool { return r.fetch.Is(repo) }) {
			return repo
		}
		if !found || len(path) < len(best.String()) {
			best, found = repo, true
		}
	}
	return best
}
