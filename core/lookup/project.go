package lookup

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"pablo/core/git"
	"pablo/core/lists"
	"pablo/core/settings"
	"pablo/core/task"
	"pablo/core/tracker"
)

// Repository is a project with what git knows about it.
type Repository struct {
	settings.Project
	Clone string
	// folder is the path from the top of a monorepo.
	folder  string
	Remotes task.Remotes
}

// Scope is the project's part of its tracker.
func (s Repository) Scope() tracker.Scope {
	return tracker.Scope{Repo: s.Remotes.Upstream.Repo, Keys: s.Keys, Folder: s.Path}
}

// Repository asks git about a project.
func (f *Finder) Repository(ctx context.Context, project settings.Project) (Repository, error) {
	location, err := f.git.Locate(ctx, project.Path)
	if err != nil {
		return Repository{}, fmt.Errorf("project %s: %w; correct its path, %s, in the configuration", project.Name, err, project.Path)
	}
	remotes, err := f.git.Remotes(ctx, location.Clone, project.Repo)
	if err != nil {
		return Repository{}, fmt.Errorf("project %s: %w", project.Name, err)
	}
	return Repository{Project: project.On(remotes.Upstream.Repo.Host, f.forgeAt), Clone: location.Clone, folder: location.Folder, Remotes: remotes}, nil
}

// RepositoryOf is a task's project, with the remotes that the task has.
func (f *Finder) RepositoryOf(t task.Task) Repository {
	return Repository{Project: f.ledger.Project(t).On(t.Host(), f.forgeAt), Clone: t.Clone, Remotes: t.Remotes}
}

// Projects is the projects that a request may be about.
type Projects struct {
	All []Repository
	// Here is the project of the user's folder.
	Here task.Project
	// Broken are the errors of projects that could not be looked at. They matter only if no other fits.
	Broken []error
	// Unregistered is the repository that the user is in, if that is no project.
	Unregistered string
	// NotAdded is why it could not become one.
	NotAdded error
}

// Projects looks at the projects.
func (f *Finder) Projects(ctx context.Context, where Where) (Projects, error) {
	if err := f.ledger.Settings.CheckProject(where.Project); err != nil {
		return Projects{}, err
	}
	var projects Projects
	for _, project := range f.ledger.Settings.Projects {
		if where.Project != "" && project.Name != where.Project {
			continue
		}
		if s, err := f.Repository(ctx, project); err != nil {
			projects.Broken = append(projects.Broken, err)
		} else {
			projects.All = append(projects.All, s)
		}
	}
	if where.Project != "" || where.Dir == "" {
		return projects, nil
	}
	location, err := f.git.Locate(ctx, where.Dir)
	if err != nil {
		if !errors.Is(err, git.ErrNotARepository) {
			projects.Broken = append(projects.Broken, err)
		}
		return projects, nil
	}
	if here, found := nearest(projects.All, location); found {
		projects.Here = here.Name
	} else {
		projects.Unregistered = location.Clone
	}
	return projects, nil
}

// nearest picks, among the projects of a monorepo, the innermost one that the place is in, or else the first.
func nearest(repositories []Repository, location git.Location) (best Repository, found bool) {
	holds := func(s Repository) bool { return s.folder == "" || within(location.Folder, s.folder) }
	for _, s := range repositories {
		if s.Clone == location.Clone && (!found || holds(s) && (!holds(best) || len(s.folder) > len(best.folder))) {
			best, found = s, true
		}
	}
	return best, found
}

// WhyNone explains why no project is left to choose from.
func (projects Projects) WhyNone() error {
	if len(projects.Broken) > 0 {
		return errors.Join(projects.Broken...)
	}
	return ErrNoProject
}

// ChooseAny is choose for a request that says nothing of its project, and so means the user's own repository.
func (projects Projects) ChooseAny(what string) (Repository, error) {
	if projects.NotAdded != nil {
		return Repository{}, fmt.Errorf("%w; or name another project with --project", projects.NotAdded)
	}
	return projects.Choose(projects.All, what)
}

// Choose picks the only project that fits, or the user's own among several.
func (projects Projects) Choose(fitting []Repository, what string) (Repository, error) {
	if i := slices.IndexFunc(fitting, func(s Repository) bool { return s.Name == projects.Here }); i >= 0 {
		return fitting[i], nil
	}
	switch len(fitting) {
	case 0:
		return Repository{}, projects.WhyNone()
	case 1:
		return fitting[0], nil
	}
	ambiguous := &AmbiguousError{What: fmt.Sprintf("%s fits several projects", what)}
	for _, s := range fitting {
		ambiguous.Candidates = append(ambiguous.Candidates, Candidate{Project: s.Name, Text: fmt.Sprintf("%s (%s)", s.Name, s.Path)})
	}
	return Repository{}, ambiguous
}

// Narrow takes shop#12 or acme/shop#12 apart, into the projects of that name and what is left for their tracker or forge.
func (projects Projects) Narrow(name string) (Projects, string) {
	prefix, reference := cutReference(name)
	named := lists.Filter(projects.All, func(s Repository) bool { return namesRepo(prefix, s.Name, s.Remotes.Upstream.Repo) })
	if len(named) == 0 || reference == "" {
		return projects, name
	}
	projects.All, projects.NotAdded = named, nil
	return projects, reference
}

// Sigils are the marks that forges write before the number of an issue or pull request.
const Sigils = "#!"

// cutReference takes shop#12 apart into shop and #12. A name of any other form has no reference.
func cutReference(name string) (prefix, reference string) {
	i := strings.IndexAny(name, Sigils)
	if i < 0 || !IsNumber(name[i+1:]) {
		return name, ""
	}
	return name[:i], name[i:]
}

// namesRepo reports whether a word is what a person would put before the # of an issue or pull request.
func namesRepo(word string, project task.Project, repo task.Repo) bool {
	return word != "" && lists.ContainsFold([]string{repo.String(), repo.Name, string(project)}, word)
}

// IsNumber reports whether s is all digits.
func IsNumber(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }

// OfRepo lists the projects whose pull requests go to repo.
func (projects Projects) OfRepo(repo task.Repo) (fitting []Repository) {
	for i := range projects.All {
		if projects.All[i].Remotes.Upstream.Repo.Is(repo) {
			fitting = append(fitting, projects.All[i])
		}
	}
	return fitting
}

func within(dir, parent string) bool {
	return parent != "" && (dir == parent || strings.HasPrefix(dir, parent+string(filepath.Separator)))
}

// PlainBranch also takes a branch as `git branch --remotes` spells it.
func (s Repository) PlainBranch(name string) task.Branch {
	return task.Branch(strings.TrimPrefix(name, s.Remotes.Push.Name+"/"))
}
