package doctor

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"pablo/adapters/machine/proc"
	"pablo/core/english"
	"pablo/core/lists"
	"pablo/core/settings"
	"pablo/core/task"
)

// forgeHost is a host that needs a login.
type forgeHost struct {
	forge task.Forge
	name  task.Host
}

// place fills in each project's forge and tracker, and lists their hosts.
func (v examination) place(ctx context.Context, projects []settings.Project) (hosts []forgeHost) {
	for i, project := range projects {
		remotes, err := v.Git.Remotes(ctx, project.Path, project.Repo)
		projects[i] = project.On(remotes.Upstream.Repo.Host, v.Ports.ForgeAt)
		if err == nil {
			hosts = append(hosts, forgeHost{projects[i].Forge, remotes.Upstream.Repo.Host})
		}
	}
	if len(hosts) == 0 && len(projects) > 0 {
		kind := projects[0].Forge
		return []forgeHost{{kind, v.Programs.forges[kind].PublicHost}}
	}
	return lists.Distinct(hosts)
}

// beforeAnyProject expects the first to be on a host that a forge's CLI lists as logged in, or else on the usual one.
func (v examination) beforeAnyProject(defaults settings.Project) (inUse []settings.Project, hosts []forgeHost) {
	for _, kind := range slices.Sorted(maps.Keys(v.Programs.forges)) {
		if list := v.Programs.forges[kind].Sites; list != nil {
			for _, site := range list() {
				inUse, hosts = append(inUse, defaults.On(site.Host, v.Ports.ForgeAt)), append(hosts, forgeHost{kind, site.Host})
			}
		}
	}
	if len(hosts) > 0 {
		return inUse, lists.Distinct(hosts)
	}
	usual := defaults.On("", nil)
	return []settings.Project{usual}, []forgeHost{{usual.Forge, v.Programs.forges[usual.Forge].PublicHost}}
}

func (v examination) projectChecks() []check {
	var checks []check
	for _, project := range v.projects {
		checks = append(checks, func(ctx context.Context) []Finding {
			summary, err := v.repository(ctx, project)
			return verdict("project "+string(project.Name), err, "%s", summary)
		}, func(ctx context.Context) []Finding { return v.permissions(ctx, project) })
	}
	return append(checks, v.temporaryWorktrees)
}

func (v examination) temporaryWorktrees(context.Context) []Finding {
	var names []string
	for _, project := range v.projects {
		if dir := project.Worktrees + "/"; strings.HasPrefix(dir, "/tmp/") || strings.HasPrefix(dir, "/private/tmp/") {
			names = append(names, string(project.Name))
		}
	}
	if len(names) == 0 {
		return nil
	}
	return []Finding{finding(Note, "worktrees", "those of %s are under /tmp, which a restart may empty; set worktrees to somewhere durable", english.Some(names))}
}

// repository tries what start and draft will need, with nobody there to type a passphrase.
func (v examination) repository(ctx context.Context, project settings.Project) (summary string, _ error) {
	location, err := v.Git.Locate(ctx, project.Path)
	if err != nil {
		return "", fmt.Errorf("%w; correct its path, or `pablo project remove %s`", err, project.Name)
	}
	remotes, err := v.Git.Remotes(ctx, location.Clone, project.Repo)
	if err != nil {
		return "", err
	}
	var base task.Branch
	for _, remote := range slices.Compact([]task.Remote{remotes.Upstream, remotes.Push}) {
		listed, err := v.Git.RemoteBranches(ctx, location.Clone, remote)
		if err != nil {
			return "", fmt.Errorf("remote %s cannot be reached unattended: %w", remote.Name, err)
		}
		if remote == remotes.Upstream {
			base = cmp.Or(project.Base, listed.Default)
			if listed.Tips[base] == "" {
				return "", fmt.Errorf("%s has no branch %q; set base to one that it has", remote.Repo, base)
			}
		}
	}
	if _, err := v.Git.Run(ctx, location.Clone, "var", "GIT_COMMITTER_IDENT"); err != nil {
		return "", fmt.Errorf("git cannot commit in %s; set user.name and user.email with `git config`", location.Clone)
	}
	attributes, _ := v.Git.Run(ctx, location.Clone, "cat-file", "blob", "HEAD:.gitattributes") // most have none
	if _, err := proc.Find("git-lfs"); err != nil && strings.Contains(attributes, "filter=lfs") {
		return "", fmt.Errorf("it uses LFS, and %w; install it", err)
	}
	return fmt.Sprintf("%s, from %s", remotes.Upstream.Repo, base), nil
}

// accessChecker is a forge that can say what its login may not read.
type accessChecker interface {
	// MissingAccess names the permissions with their cure, or nothing.
	MissingAccess(ctx context.Context, repo task.Repo) (string, error)
}

// permissions leaves a repository or a login that does not work at all to their own checks.
func (v examination) permissions(ctx context.Context, project settings.Project) []Finding {
	forge, can := v.Ports.Forges[project.Forge].(accessChecker)
	remotes, err := v.Git.Remotes(ctx, project.Path, project.Repo)
	if !can || err != nil {
		return nil
	}
	if missing, _ := forge.MissingAccess(ctx, remotes.Upstream.Repo); missing != "" {
		return []Finding{finding(Failed, "permissions", "%s", missing)}
	}
	return nil
}
