package intake

import (
	"context"
	"slices"

	"pablo/core/fault"
	"pablo/core/lookup"
	"pablo/core/settings"
	"pablo/core/storage"
	"pablo/core/task"
)

// projectsWithHere looks at the projects, and first makes one of the repository that the user is in.
func (in *Intake) projectsWithHere(ctx context.Context, where lookup.Where) (lookup.Projects, error) {
	projects, err := in.finder.Projects(ctx, where)
	if err != nil || projects.Unregistered == "" {
		return projects, err
	}
	if s, err := in.register(ctx, projects.Unregistered); err != nil {
		projects.Broken, projects.NotAdded = append(projects.Broken, err), err
	} else {
		projects.All, projects.Here = append(projects.All, s), s.Name
	}
	return projects, nil
}

func (in *Intake) register(ctx context.Context, clone string) (lookup.Repository, error) {
	remotes, err := in.git.Remotes(ctx, clone, task.Repo{})
	if err != nil {
		return lookup.Repository{}, err
	}
	unlock, err := in.ledger.Locks.Lock(ctx, storage.StartLock)
	if err != nil {
		return lookup.Repository{}, err
	}
	defer unlock()
	// Another pablo may have been quicker.
	in.ledger.Settings, err = in.config.Load()
	if err != nil {
		return lookup.Repository{}, err
	}
	if i := slices.IndexFunc(in.ledger.Settings.Projects, func(p settings.Project) bool { return p.Path == clone }); i >= 0 {
		return in.finder.Repository(ctx, in.ledger.Settings.Projects[i])
	}
	name := in.ledger.Settings.UnusedName(remotes.Upstream.Repo)
	if err := in.config.Register(name, clone); err != nil {
		return lookup.Repository{}, err
	}
	in.ledger.Settings, err = in.config.Load()
	if err != nil {
		return lookup.Repository{}, err
	}
	in.ledger.Notef("added %s as project %s", clone, name)
	project, _ := in.ledger.Settings.Project(name)
	return in.finder.Repository(ctx, project)
}

// Register makes a project of the repository that the folder is in, unless it is one already or the
// folder is in none.
func (in *Intake) Register(ctx context.Context, dir string) error {
	projects, err := in.projectsWithHere(ctx, lookup.Where{Dir: dir})
	for _, broken := range projects.Broken {
		in.ledger.Warnf("%s", fault.Brief(broken))
	}
	return err
}
