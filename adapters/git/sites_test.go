package git

import (
	"testing"

	"pablo/core/forge"
	"pablo/core/task"
)

func TestARepositoryIsNamedAfterTheLoginThatLeadsThere(t *testing.T) {
	c := New(Options{Env: []string{`GIT_SSH_COMMAND=f() { [ $2 = nas ] && echo hostname 192.0.2.5; }; f`}, Sites: func() []forge.Site {
		return []forge.Site{
			{Host: "192.0.2.5:3000"}, {Host: "git.example.com"}, {Host: "git.example.com/lab"},
			{Host: "code.example.com:3000", SSH: "code.example.com:2222"}, {Host: "code.example.com:4000/tea", SSH: "ssh.example.com"},
		}
	}})
	for url, want := range map[string]task.Repo{
		"https://git.example.com:443/acme/shop.git":      task.RepoAt("git.example.com", "acme/shop"),
		"https://me:pw@GIT.example.com/lab/a/b/shop.git": task.RepoAt("git.example.com/lab", "a/b/shop"),
		"https://git.example.com/lab/shop":               task.RepoAt("git.example.com", "lab/shop"),
		"http://code.example.com:3000/acme/shop":         task.RepoAt("code.example.com:3000", "acme/shop"),
		"http://code.example.com:4000/tea/acme/shop":     task.RepoAt("code.example.com:4000/tea", "acme/shop"),
		"http://code.example.com:5000/acme/shop":         task.RepoAt("code.example.com", "acme/shop"),
		"ssh://git@code.example.com:2222/acme/shop.git":  task.RepoAt("code.example.com:3000", "acme/shop"),
		"git@ssh.example.com:acme/shop.git":              task.RepoAt("code.example.com:4000/tea", "acme/shop"),
		"nas:acme/shop":                                  task.RepoAt("192.0.2.5:3000", "acme/shop"),
		"git@github.com:acme/shop.git":                   task.RepoAt("github.com", "acme/shop"),
	} {
		if got := c.repoAt(t.Context(), nil, url, url); got != want {
			t.Errorf("%s is %#v, want %#v", url, got, want)
		}
	}
	for named, want := range map[task.Repo]task.Repo{
		task.RepoAt("code.example.com", "tea/acme/shop"): task.RepoAt("code.example.com:4000/tea", "acme/shop"),
		task.RepoAt("code.example.com", "acme/shop"):     task.RepoAt("code.example.com:3000", "acme/shop"),
		task.RepoAt("git.example.com", "a/b/shop"):       task.RepoAt("git.example.com", "a/b/shop"),
		task.RepoAt("", "acme/shop"):                     task.RepoAt("", "acme/shop"),
	} {
		if got := c.asNamed(named, nil); got != want {
			t.Errorf("the configured %#v is %#v, want %#v", named, got, want)
		}
	}
}
