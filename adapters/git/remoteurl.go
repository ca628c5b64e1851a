package git

import (
	"cmp"
	"context"
	"net/netip"
	"os"
	"slices"
	"strings"
	"time"

	"pablo/adapters/machine/proc"
	"pablo/core/task"
)

const (
	github           task.Host = "github.com"
	sshConfigTimeout           = 10 * time.Second
)

// address is a URL that names a repository on a forge.
type address struct {
	// host is as written, since ssh tells its aliases apart by letter case.
	host, path   string
	scheme, port string
	overSSH      bool
}

// parseAddress reads a URL as git does, which takes some that net/url refuses. It drops any login.
func parseAddress(url string) (address, bool) {
	var scheme, authority, path string
	var overSSH bool
	if before, rest, ok := strings.Cut(url, "://"); ok {
		scheme = strings.ToLower(before)
		switch scheme {
		case "ssh", "git+ssh", "ssh+git":
			overSSH = true
		case "https", "http", "git":
		default:
			return address{}, false
		}
		authority, path, _ = strings.Cut(rest, "/")
	} else {
		authority, path, ok = strings.Cut(url, ":")
		if !ok || strings.Contains(authority, "/") {
			return address{}, false
		}
		overSSH = true
	}
	host, port, _ := strings.Cut(authority[strings.LastIndex(authority, "@")+1:], ":")
	path = strings.TrimSuffix(strings.Trim(path, "/"), ".git")
	parts := strings.Split(path, "/")
	if !plainName(host) || host[0] == '-' || len(parts) < 2 || slices.ContainsFunc(parts, func(part string) bool { return !plainName(part) }) {
		return address{}, false
	}
	return address{host: host, path: path, scheme: scheme, port: port, overSSH: overSSH}, true
}

func plainName(s string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyz0123456789-_."
	return strings.Trim(s, ".") != "" && strings.Trim(strings.ToLower(s), allowed) == ""
}

// repoAt is the repository that a remote points to, or the zero Repo. It goes by the URL as insteadOf has
// rewritten it, unless that leads to a folder, or to a mirror that keeps the written path under a prefix.
func (c *Client) repoAt(ctx context.Context, config []setting, rewritten, written string) task.Repo {
	at, ok := parseAddress(rewritten)
	original, wasAddress := parseAddress(written)
	if !ok || wasAddress && original.host != at.host && strings.Contains(original.host, ".") && strings.HasSuffix(at.path, "/"+original.path) {
		at, ok = original, wasAddress
	}
	if !ok {
		return task.Repo{}
	}
	names := []task.Host{forgeHost(at.host)}
	if at.overSSH && names[0] != github {
		names = slices.Insert(names, 0, forgeHost(c.sshHostName(ctx, valueOf(config, "core.sshcommand"), at.host)))
	}
	for _, name := range names {
		at.host = string(name)
		if repo, found := c.onSite(at); found {
			return repo
		}
	}
	// Without a login to it, a bare IP address is the way to a forge, and not its name.
	if _, notAnIP := netip.ParseAddr(string(names[0])); notAnIP == nil {
		return task.RepoAt(names[len(names)-1], at.path)
	}
	return task.RepoAt(names[0], at.path)
}

func forgeHost(name string) task.Host {
	host := task.Host(strings.ToLower(name))
	if host == "ssh."+github || host == "www."+github {
		return github
	}
	return host
}

// sshHostName asks the ssh that git would use what an alias stands for. With -G it connects to nothing.
func (c *Client) sshHostName(ctx context.Context, configured, alias string) string {
	command := proc.Command{
		Name:    cmp.Or(c.getenv("GIT_SSH"), "ssh"),
		Args:    []string{"-G", alias},
		Env:     slices.Concat(c.options.Env, noPrompts),
		Timeout: min(sshConfigTimeout, c.options.LocalTimeout),
	}
	if script := cmp.Or(c.getenv("GIT_SSH_COMMAND"), configured); script != "" {
		command.Name, command.Args = "sh", []string{"-c", script + ` "$@"`, "ssh", "-G", alias}
	}
	out, _ := command.Output(ctx) // an ssh that cannot say leaves the name as it is
	for line := range strings.Lines(string(out)) {
		if name, ok := strings.CutPrefix(strings.TrimSpace(line), "hostname "); ok {
			return name
		}
	}
	return alias
}

// getenv reads the environment that git gets.
func (c *Client) getenv(name string) string {
	for _, pair := range slices.Backward(c.options.Env) {
		if value, ok := strings.CutPrefix(pair, name+"="); ok {
			return value
		}
	}
	return os.Getenv(name)
}
