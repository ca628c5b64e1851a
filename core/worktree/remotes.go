package worktree

import (
	"context"

	"pablo/core/git"
	"pablo/core/lifecycle"
	"pablo/core/lookup"
	"pablo/core/task"
)

// FollowRemotes keeps up with where git would push the branch, which forking the repository changes too.
func (m *Manager) FollowRemotes(ctx context.Context, t task.Task) (task.Task, error) {
	routes, err := m.git.Routes(ctx, m.checkouts.Clone(t), t.Remotes.Upstream.Repo)
	if err != nil {
		return t, err
	}
	return m.useRoutes(ctx, t, routes)
}

// useRoutes leaves an open pull request with the repository that holds its head.
func (m *Manager) useRoutes(ctx context.Context, t task.Task, routes git.Routes) (task.Task, error) {
	remotes, err := m.RemotesOf(ctx, t, routes)
	if err != nil {
		return t, err
	}
	if t.HasOpenPR() {
		if asked := routes.Branches[t.Branch].Push.Repo; asked.Name != "" && !asked.Is(t.Remotes.Push.Repo) {
			m.ledger.Warnf("git would push %s to %s, but %s comes from %s, so pablo pushes there", t.Branch, asked, t.PR.Ref, t.Remotes.Push.Repo)
		}
		push, found := lookup.RemoteOf(remotes, t.Remotes.Push.Repo.Owner)
		remotes.Push, remotes.Branch = t.Remotes.Push, t.Remotes.Branch
		if found {
			remotes.Push = push
		}
	}
	if remotes == t.Remotes {
		return t, nil
	}
	return m.ledger.Apply(t.ID, func(s *lifecycle.Step) { s.SetRemotes(remotes) })
}

// RemotesOf says where the task's branch goes. The base is never that place.
func (m *Manager) RemotesOf(ctx context.Context, t task.Task, routes git.Routes) (task.Remotes, error) {
	remotes, route := routes.Remotes, routes.Branches[t.Branch]
	// No pull request can come from another host.
	usable := route.Remote.Repo.Host == remotes.Upstream.Repo.Host && route.Upstream != t.Base
	goesThere := usable && (route.Upstream == t.Branch || route.Upstream == t.Remotes.Branch)
	if usable && !goesThere {
		var err error
		goesThere, err = m.goesToUpstream(ctx, t, route)
		if err != nil {
			return remotes, err
		}
	}
	switch {
	case route.Push != task.Remote{}:
		remotes.Push = route.Push
	case goesThere:
		remotes.Push = route.Remote
	}
	if goesThere && route.Remote == remotes.Push && route.Upstream != t.Branch {
		remotes.Branch = route.Upstream
	}
	return remotes, nil
}

// goesToUpstream is for an upstream of another name, which is mostly only what the branch began from.
// It counts once the branch has been pushed there, or if git itself would push there.
func (m *Manager) goesToUpstream(ctx context.Context, t task.Task, route git.Route) (bool, error) {
	clone := m.checkouts.Clone(t)
	pushed, err := m.git.PushedTo(ctx, clone, t.Branch, route.Remote, route.Upstream)
	if pushed || err != nil {
		return pushed, err
	}
	asked, err := m.git.PushesToUpstream(ctx, clone)
	if !asked || err != nil || route.Upstream == m.ledger.Project(t).Base {
		return false, err
	}
	// One that is gone may have been the base, before a merge or a rename.
	remote, err := m.git.RemoteBranches(ctx, clone, route.Remote)
	return remote.Tips[route.Upstream] != "" && route.Upstream != remote.Default, err
}
