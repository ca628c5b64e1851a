package git_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"pablo/adapters/git"
	"pablo/adapters/git/gittest"
	"pablo/core/expect"
	"pablo/core/task"
)

func TestRemotes(t *testing.T) {
	t.Parallel()
	w := gittest.New(t)
	clone := w.Path("clone")
	w.Git(w.Dir, "init", clone)
	ssh := w.Script(w.Path("ssh"), `[ "$1" = -G ] || exit 1
case $2 in Work) echo hostname ssh.github.com ;; jump.example.com) echo hostname 192.0.2.1 ;; *) echo "hostname $2" ;; esac`)
	client := git.New(git.Options{Env: append([]string{"GIT_SSH_COMMAND="}, w.Env...)})
	w.Configure("[core]\nsshCommand = " + ssh)

	remote := func(name, url string) string { return fmt.Sprintf("[remote %q]\nurl = %s\n", name, url) }
	origin := func(url string) string { return remote("origin", url) }
	const app, fork = "git@github.com:acme/app.git", "git@github.com:dev/app.git"
	const plain, forked = "origin github.com/acme/app", "origin github.com/dev/app"
	acme := task.Repo{Owner: "acme", Name: "app"}

	for _, c := range []struct {
		name, config string
		want         task.Repo
		// push is left out where it is the upstream.
		upstream, push, problem string
	}{
		{name: "scp-like", config: origin(app), upstream: plain},
		{name: "ssh with a port", config: origin("ssh://git@ssh.github.com:443/acme/app.git/"), upstream: plain},
		{name: "https with a login", config: origin("https://dev:p@ss%zz@GitHub.com/acme/app/"), upstream: plain},
		{name: "enterprise", config: origin("https://git.example.com:8443/acme/app.js.git"), upstream: "origin git.example.com/acme/app.js"},
		{name: "subgroups", config: origin("git@git.example.com:acme/shop/app.git"), upstream: "origin git.example.com/acme/shop/app"},
		{
			name: "a fork of one in a subgroup", config: origin("https://git.example.com/dev/app") + remote("upstream", "https://git.example.com/acme/shop/app"),
			upstream: "upstream git.example.com/acme/shop/app", push: "origin git.example.com/dev/app",
		},
		{name: "a folder on a server", config: origin(app) + remote("upstream", "backup.example.com:/srv/git/app.git"), upstream: plain},
		{name: "rewritten to a mirror", config: origin(app) + "[url \"https://mirror.example.com/hub/\"]\ninsteadOf = git@github.com:", upstream: plain},
		{name: "alias", config: origin("Work:acme/app"), upstream: plain},
		{name: "alias of an address", config: origin("git@jump.example.com:acme/app"), upstream: "origin jump.example.com/acme/app"},
		{name: "rewritten to a forge", config: origin("hub:app") + "[url \"https://github.com/acme/\"]\ninsteadOf = hub:", upstream: plain},
		{name: "rewritten to a folder", config: origin(app) + "[url \"/srv/\"]\ninsteadOf = git@github.com:", upstream: plain},
		{name: "partial clone", config: origin(app) + "promisor = true\npartialCloneFilter = blob:none", upstream: plain},
		{name: "fork", config: origin(fork) + remote("github", "git@github.com:x/y") + remote("upstream", app), upstream: "upstream github.com/acme/app", push: forked},
		{name: "push default", config: origin(app) + remote("mine", fork) + "[remote]\npushDefault = mine", upstream: plain, push: "mine github.com/dev/app"},
		{name: "push URL", config: origin(app) + "pushurl = " + fork, upstream: plain, push: forked},
		{name: "no origin", config: remote("backup", "/srv/app") + remote("work", app), upstream: "work github.com/acme/app"},
		{name: "origin elsewhere", config: origin("https://git.example.com/acme/app") + remote("github", app), upstream: "github github.com/acme/app"},
		{name: "wanted on any host", config: origin("https://git.example.com/Acme/App") + remote("upstream", fork), want: acme, upstream: "origin git.example.com/Acme/App"},
		{name: "wanted, from a folder", config: origin("../acme/app.git"), want: acme, upstream: plain},
		{name: "wanted, renamed", config: origin("https://git.example.com/acme/old"), want: acme, upstream: "origin git.example.com/acme/app"},
		{name: "a folder", config: origin("file:///acme/app"), problem: `set repo = "owner/name"`},
		{name: "a host like an option", config: origin("ssh://-V/acme/app"), problem: "names a repository"},
		{name: "none", want: acme, problem: "git remote add"},
	} {
		t.Run(c.name, func(t *testing.T) {
			w.Write(filepath.Join(clone, ".git"), files{"config": c.config + "\n"})
			got, err := client.Remotes(t.Context(), clone, c.want)
			if c.problem != "" {
				expect.Fails(t, err, c.problem)
				return
			}
			expect.OK(t, err)
			if c.push == "" {
				c.push = c.upstream
			}
			show := func(r task.Remote) string { return fmt.Sprintf("%s %s/%s", r.Name, r.Repo.Host, r.Repo) }
			expect.Equal(t, show(got.Upstream), c.upstream)
			expect.Equal(t, show(got.Push), c.push)
		})
	}
}
