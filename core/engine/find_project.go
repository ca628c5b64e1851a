package engine

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"pablo/core/fault"
	"pablo/core/git"
	"pablo/core/ledger"
	"pablo/core/lookup"
	"pablo/core/settings"
	"pablo/core/storage"
	"pablo/core/task"
	"pablo/core/tracker"
)

// site is a project with what git knows about it.
type site struct {
	settings.Project
	clone string
	// folder is the path from the top of a monorepo.
	folder  string
	remotes task.Remotes
}

func (s site) scope() tracker.Scope {
	return tracker.Scope{Repo: s.remotes.Upstream.Repo, Keys: s.Keys, Folder: s.Path}
}

func (o *operation) checkProject(name task.Project) error {
	if _, configured := o.settings.Project(name); configured || name == "" {
		return nil
	}
	var names []string
	for _, project := range o.settings.Projects {
		names = append(names, string(project.Name))
	}
	if len(names) == 0 {
		return fault.Usagef("there is no project %q, nor any other; run pablo inside a repository to add it", name)
	}
	return fault.Usagef("there is no project %q; the projects are %s", name, strings.Join(names, ", "))
}

func (o *operation) site(ctx context.Context, project settings.Project) (site, error) {
	location, err := o.Git.Locate(ctx, project.Path)
	if err != nil {
		return site{}, fmt.Errorf("project %s: %w; correct its path, %s, in the configuration", project.Name, err, project.Path)
	}
	remotes, err := o.Git.Remotes(ctx, location.Clone, project.Repo)
	if err != nil {
		return site{}, fmt.Errorf("project %s: %w", project.Name, err)
	}
	return site{Project: project, clone: location.Clone, folder: location.Folder, remotes: remotes}, nil
}

// neighbourhood is the projects that a request may be about.
type neighbourhood struct {
	sites []site
	// here is the project of the user's folder.
	here task.Project
	// broken are the errors of projects that could not be looked at. They matter only if no other fits.
	broken []error
	// stranded is why the repository that the user is in could not become a project.
	stranded error
}

// neighbourhood looks at the projects. With register, the repository that the user is in becomes one.
func (o *operation) neighbourhood(ctx context.Context, where lookup.Where, register bool) (neighbourhood, error) {
	if err := o.checkProject(where.Project); err != nil {
		return neighbourhood{}, err
	}
	var n neighbourhood
	for _, project := range o.settings.Projects {
		if where.Project != "" && project.Name != where.Project {
			continue
		}
		if s, err := o.site(ctx, project); err != nil {
			n.broken = append(n.broken, err)
		} else {
			n.sites = append(n.sites, s)
		}
	}
	if where.Project != "" || where.Dir == "" {
		return n, nil
	}
	location, err := o.Git.Locate(ctx, where.Dir)
	if err != nil {
		if !errors.Is(err, git.ErrNotARepository) {
			n.broken = append(n.broken, err)
		}
		return n, nil
	}
	if here, found := nearest(n.sites, location); found {
		n.here = here.Name
	} else if register {
		s, err := o.register(ctx, location.Clone)
		if err != nil {
			n.broken, n.stranded = append(n.broken, err), err
			return n, nil
		}
		n.sites, n.here = append(n.sites, s), s.Name
	}
	return n, nil
}

// nearest picks, among the projects of a monorepo, the innermost one that the place is in, or else the first.
func nearest(sites []site, location git.Location) (best site, found bool) {
	holds := func(s site) bool { return s.folder == "" || within(location.Folder, s.folder) }
	for _, s := range sites {
		if s.clone == location.Clone && (!found || holds(s) && (!holds(best) || len(s.folder) > len(best.folder))) {
			best, found = s, true
		}
	}
	return best, found
}

func (o *operation) register(ctx context.Context, clone string) (site, error) {
	remotes, err := o.Git.Remotes(ctx, clone, task.Repo{})
	if err != nil {
		return site{}, err
	}
	unlock, err := o.Locks.Lock(ctx, storage.StartLock)
	if err != nil {
		return site{}, err
	}
	defer unlock()
	// Another pablo may have been quicker.
	if o.settings, err = o.Config.Load(); err != nil {
		return site{}, err
	}
	if i := slices.IndexFunc(o.settings.Projects, func(p settings.Project) bool { return p.Path == clone }); i >= 0 {
		return o.site(ctx, o.settings.Projects[i])
	}
	name := o.settings.UnusedName(remotes.Upstream.Repo)
	if err := o.Config.Register(name, clone); err != nil {
		return site{}, err
	}
	if o.settings, err = o.Config.Load(); err != nil {
		return site{}, err
	}
	o.events = append(o.events, ledger.Event{Note: fmt.Sprintf("added %s as project %s", clone, name)})
	project, _ := o.settings.Project(name)
	return site{Project: project, clone: clone, remotes: remotes}, nil
}

// Register makes a project of the repository that the folder is in, unless it is one already or the
// folder is in none.
func (e *Engine) Register(ctx context.Context, dir string) (ledger.Outcome, error) {
	o, err := e.act()
	if err != nil {
		return ledger.Outcome{}, err
	}
	n, err := o.neighbourhood(ctx, lookup.Where{Dir: dir}, true)
	for _, broken := range n.broken {
		o.warnf("%s", fault.Brief(broken))
	}
	return o.outcome(task.Task{}), err
}

// none explains why no project is left to choose from.
func (n neighbourhood) none() error {
	if len(n.broken) > 0 {
		return errors.Join(n.broken...)
	}
	return lookup.ErrNoProject
}

// chooseAny is choose for a request that says nothing of its project, and so means the user's own repository.
func (n neighbourhood) chooseAny(what string) (site, error) {
	if n.stranded != nil {
		return site{}, fmt.Errorf("%w; or name another project with --project", n.stranded)
	}
	return n.choose(n.sites, what)
}

// choose picks the only site that fits, or the user's own among several.
func (n neighbourhood) choose(fitting []site, what string) (site, error) {
	if i := slices.IndexFunc(fitting, func(s site) bool { return s.Name == n.here }); i >= 0 {
		return fitting[i], nil
	}
	switch len(fitting) {
	case 0:
		return site{}, n.none()
	case 1:
		return fitting[0], nil
	}
	ambiguous := &lookup.AmbiguousError{What: fmt.Sprintf("%s fits several projects", what)}
	for _, s := range fitting {
		ambiguous.Candidates = append(ambiguous.Candidates, lookup.Candidate{Project: s.Name, Text: fmt.Sprintf("%s (%s)", s.Name, s.Path)})
	}
	return site{}, ambiguous
}

// narrow takes shop#12 or acme/shop#12 apart, into the projects of that name and what is left for their tracker or forge.
func (n neighbourhood) narrow(name string) (neighbourhood, string) {
	prefix, number, _ := strings.Cut(name, "#")
	named := slices.DeleteFunc(slices.Clone(n.sites), func(s site) bool { return !namesRepo(prefix, s.Name, s.remotes.Upstream.Repo) })
	if len(named) == 0 || !isNumber(number) {
		return n, name
	}
	n.sites, n.stranded = named, nil
	return n, "#" + number
}

// namesRepo reports whether a word is what a person would put before the # of an issue or pull request.
func namesRepo(word string, project task.Project, repo task.Repo) bool {
	return word != "" && slices.ContainsFunc([]string{repo.String(), repo.Name, string(project)}, func(name string) bool { return strings.EqualFold(word, name) })
}

func isNumber(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }

func (n neighbourhood) ofRepo(repo task.Repo) []site {
	return slices.DeleteFunc(slices.Clone(n.sites), func(s site) bool { return !s.remotes.Upstream.Repo.Is(repo) })
}

func within(dir, parent string) bool {
	return parent != "" && (dir == parent || strings.HasPrefix(dir, parent+string(filepath.Separator)))
}
