package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"pablo/core/fault"
	"pablo/core/git"
	"pablo/core/intake"
	"pablo/core/ledger"
	"pablo/core/lifecycle"
	"pablo/core/storage"
	"pablo/core/task"
)

// Adopt makes tasks of pull requests that exist. It changes nothing on the forge and starts no agent.
// With All it goes on past a pull request that fails, and returns those errors at the end.
func (e *Engine) Adopt(ctx context.Context, request intake.AdoptRequest) (ledger.Outcome, error) {
	if request.All && request.TakeOver {
		return ledger.Outcome{}, fault.Usagef("--all adopts only your own pull requests; name the ones to take over")
	}
	o, err := e.act()
	if err != nil {
		return ledger.Outcome{}, err
	}
	n, err := o.neighbourhood(ctx, request.Where, true)
	if err == nil && len(n.sites) == 0 {
		err = n.none()
	}
	if err != nil {
		return o.outcome(task.Task{}), err
	}
	if request.All {
		err := o.adoptAll(ctx, n)
		return o.outcome(task.Task{}), err
	}
	t, err := o.adoptOne(ctx, n, strings.TrimSpace(request.Text), request.TakeOver)
	switch {
	case err != nil:
	case request.TakeOver:
		t, err = o.change(t.ID, (*lifecycle.Step).TakeOver)
	case t.OnlyWatched() && t.Remotes.Push.Name == "":
		o.warnf("%s comes from someone else's fork, so pablo only watches it", t.PR.Ref)
	case t.OnlyWatched():
		o.warnf("%s", o.view(t).MustBeMine())
	}
	return o.outcome(t), err
}

// adoption is one pull request on its way to being a task.
type adoption struct {
	site  site
	ref   task.PullRef
	pull  task.PullRequest
	issue *task.Issue
	// local is its branch in the clone, which may have another name.
	local task.Branch
	// mentioned are the issues that it may be about, likeliest first.
	mentioned []task.IssueRef
	takeOver  bool
}

func (o *operation) adoptAll(ctx context.Context, n neighbourhood) error {
	tasks, err := storage.Read(o.Store, storage.Reader.Tasks)
	if err != nil {
		return err
	}
	failures := slices.Clone(n.broken)
	hosts := byHost(n.sites)
	for _, host := range slices.Sorted(maps.Keys(hosts)) {
		mine, err := o.Forge.Mine(ctx, host, upstreams(hosts[host]))
		failures = append(failures, err)
		slices.SortFunc(mine, func(a, b task.PullSummary) int { return a.Created.Compare(b.Created) })
		var wanted []adoption
		for _, pull := range mine {
			s, err := n.choose(n.ofRepo(pull.Ref.Repo), pull.URL)
			if _, has := ownerOfPull(tasks, pull); has {
				continue
			}
			failures = append(failures, err)
			if err == nil {
				wanted = append(wanted, adoption{site: s, ref: pull.Ref})
			}
		}
		_, err = o.adoptPulls(ctx, host, wanted)
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}

func byHost(sites []site) map[task.Host][]site {
	grouped := map[task.Host][]site{}
	for _, s := range sites {
		host := s.remotes.Upstream.Repo.Host
		grouped[host] = append(grouped[host], s)
	}
	return grouped
}

func upstreams(sites []site) []task.Repo {
	var repos []task.Repo
	for _, s := range sites {
		if !slices.ContainsFunc(repos, s.remotes.Upstream.Repo.Is) {
			repos = append(repos, s.remotes.Upstream.Repo)
		}
	}
	return repos
}

// ownerOfPull finds the open task that has the pull request, or will find it by its branch.
func ownerOfPull(tasks []task.Task, pull task.PullSummary) (task.Task, bool) {
	for _, t := range tasks {
		byBranch := !t.HasOpenPR() && t.RemoteBranch() == pull.Branch && t.Remotes.Upstream.Repo.Is(pull.Ref.Repo) &&
			strings.EqualFold(t.Remotes.Push.Repo.Owner, pull.HeadOwner)
		if t.Open() && (byBranch || t.PR != nil && t.PR.Ref.Is(pull.Ref)) {
			return t, true
		}
	}
	return task.Task{}, false
}

func (o *operation) adoptOne(ctx context.Context, n neighbourhood, name string, takeOver bool) (task.Task, error) {
	n, name = n.narrow(name)
	wanted, err := o.identify(ctx, n, name)
	if err != nil {
		return task.Task{}, err
	}
	if wanted.ref.Number == 0 {
		return o.adoptBranch(ctx, wanted.site, wanted.site.plainBranch(name))
	}
	wanted.takeOver = takeOver
	adopted, err := o.adoptPulls(ctx, wanted.ref.Repo.Host, []adoption{wanted})
	if ref, couldBe := o.parseIssue(wanted.site, wanted.ref.String()); couldBe && errors.Is(err, fault.ErrNotFound) {
		if issue, unread := o.readIssue(ctx, ref); unread == nil {
			err = fmt.Errorf("%s is an issue, not a pull request; `pablo start %s` begins work on it", ref.Key, issue.URL)
		}
	}
	if err != nil {
		return task.Task{}, err
	}
	return adopted[0], nil
}

// identify finds the pull request that a URL, a number or a branch stands for. A branch may have none.
func (o *operation) identify(ctx context.Context, n neighbourhood, name string) (adoption, error) {
	if ref, isURL := o.Forge.ParsePull(name); isURL {
		fitting := n.ofRepo(ref.Repo)
		if len(fitting) == 0 {
			return adoption{}, fmt.Errorf("no project is for %s; run this inside its clone", ref.Repo)
		}
		s, err := n.choose(fitting, name)
		return adoption{site: s, ref: task.PullRef{Repo: s.remotes.Upstream.Repo, Number: ref.Number}}, err
	}
	if name == "" || looksLikeURL(name) {
		return adoption{}, fault.Usagef("%q is not a pull request's URL or number, nor a branch; for an issue use `pablo start`", name)
	}
	s, err := n.chooseAny(name)
	if err != nil {
		return adoption{}, err
	}
	repo := s.remotes.Upstream.Repo
	if number, err := strconv.Atoi(strings.TrimPrefix(name, "#")); err == nil && number > 0 {
		return adoption{site: s, ref: task.PullRef{Repo: repo, Number: number}}, nil
	}
	return o.pullOfBranch(ctx, s, s.plainBranch(name))
}

// plainBranch also takes a branch as `git branch --remotes` spells it.
func (s site) plainBranch(name string) task.Branch {
	return task.Branch(strings.TrimPrefix(name, s.remotes.Push.Name+"/"))
}

// remoteOf finds the remote of an owner's copy of the repository. Without one, it has no name.
func (s site) remoteOf(owner string) (remote task.Remote, found bool) {
	for _, remote := range []task.Remote{s.remotes.Push, s.remotes.Upstream} {
		if strings.EqualFold(remote.Repo.Owner, owner) {
			return remote, true
		}
	}
	fork := s.remotes.Upstream.Repo
	fork.Owner = owner
	return task.Remote{Repo: fork}, false
}

func (o *operation) adoptPulls(ctx context.Context, host task.Host, wanted []adoption) ([]task.Task, error) {
	if len(wanted) == 0 {
		return nil, nil
	}
	refs := make([]task.PullRef, len(wanted))
	for i, a := range wanted {
		refs[i] = a.ref
	}
	pulls, err := o.Forge.Fetch(ctx, host, refs)
	if err != nil {
		return nil, err
	}
	discussions, err := o.Forge.Discussions(ctx, host, refs)
	if err != nil {
		return nil, err
	}
	var fit []adoption
	var failures []error
	routes := map[string]git.Routes{}
	for i, a := range wanted {
		a.pull = maskPull(pulls[i].Value)
		err := cmp.Or(pulls[i].Err, discussions[i].Err)
		if _, known := routes[a.site.clone]; !known && err == nil {
			routes[a.site.clone], err = o.Git.Routes(ctx, a.site.clone, a.site.remotes.Upstream.Repo)
		}
		if err == nil {
			err = o.findLocal(ctx, &a, routes[a.site.clone])
		}
		if err == nil {
			err = a.check()
		}
		failures = append(failures, err)
		if err == nil {
			a.mentioned = o.mentionedIssues(a.site, a.pull.PullSummary, discussions[i].Value)
			fit = append(fit, a)
		}
	}
	o.findIssues(ctx, fit)
	var adopted []task.Task
	for _, a := range fit {
		t, err := o.recordAdoption(ctx, a)
		adopted, failures = append(adopted, t), append(failures, err)
	}
	return adopted, errors.Join(failures...)
}

func (a adoption) check() error {
	switch {
	case a.pull.State != task.PullOpen:
		return fmt.Errorf("%s is %s; only an open pull request can be adopted", a.pull.URL, a.pull.State)
	case a.fromOthersFork() && (a.takeOver || !a.pull.Theirs):
		return fmt.Errorf("%s comes from someone else's fork, which pablo cannot push to", a.pull.URL)
	}
	return nil
}

// fromOthersFork is false for the user's own fork, even if no remote points to it yet.
func (a adoption) fromOthersFork() bool {
	_, pushable := a.site.remoteOf(a.pull.HeadOwner)
	return !pushable && (a.pull.Theirs || !strings.EqualFold(a.pull.HeadOwner, string(a.pull.Author.Login)))
}

func (o *operation) recordAdoption(ctx context.Context, a adoption) (task.Task, error) {
	t := task.Task{Project: a.site.Name, Title: a.pull.Title}
	t.Clone, t.Branch, t.Remotes.Upstream = a.site.clone, a.local, a.site.remotes.Upstream
	t.Remotes.Push, _ = a.site.remoteOf(a.pull.HeadOwner)
	if a.local != a.pull.Branch && t.Remotes.Push.Name != "" {
		t.Remotes.Branch = a.pull.Branch
	}
	owner := func(tasks []task.Task) (task.Task, bool) { return ownerOfPull(tasks, a.pull.PullSummary) }
	return o.createAdopted(ctx, t, &a.pull, a.issue, owner, func(s *lifecycle.Step) {
		s.OwnPull(a.pull)
		s.Adopt(s.LastActivity())
	})
}

// adoptBranch makes a task of a branch that has no pull request yet.
func (o *operation) adoptBranch(ctx context.Context, s site, branch task.Branch) (task.Task, error) {
	local, err := o.Git.Branches(ctx, s.clone)
	if err != nil {
		return task.Task{}, err
	}
	remote, err := o.Git.RemoteBranches(ctx, s.clone, s.remotes.Upstream)
	if err != nil {
		return task.Task{}, err
	}
	base := cmp.Or(s.Base, remote.Default)
	switch {
	case branch == base:
		return task.Task{}, fmt.Errorf("%s is the base branch; `pablo start` makes a branch from it", branch)
	case local[branch] == "" && remote.Tips[branch] == "":
		return task.Task{}, fmt.Errorf("%s has no branch or open pull request %q; `pablo adopt --all` takes all of yours", s.remotes.Upstream.Repo, branch)
	}
	found := []adoption{{site: s, mentioned: o.mentionedIssues(s, task.PullSummary{Branch: branch}, task.Discussion{})}}
	o.findIssues(ctx, found)
	t := task.Task{Project: s.Name, Title: string(branch), Workplace: task.Workplace{Clone: s.clone, Remotes: s.remotes, Branch: branch, Base: base}}
	if issue := found[0].issue; issue != nil {
		t.Title = issue.Title
	}
	routes, err := o.Git.Routes(ctx, s.clone, s.remotes.Upstream.Repo)
	if err == nil {
		t.Remotes, err = o.remotesOf(ctx, t, routes)
	}
	if err != nil {
		return task.Task{}, err
	}
	owner := func(tasks []task.Task) (task.Task, bool) {
		return ownerOfPull(tasks, task.PullSummary{Ref: task.PullRef{Repo: s.remotes.Upstream.Repo}, Branch: t.RemoteBranch(), HeadOwner: t.Remotes.Push.Repo.Owner})
	}
	return o.createAdopted(ctx, t, nil, found[0].issue, owner, func(step *lifecycle.Step) { step.AdoptBranch() })
}

// createAdopted records the task, unless owner finds one that has the work already.
func (o *operation) createAdopted(ctx context.Context, t task.Task, pull *task.PullRequest, issue *task.Issue, owner func([]task.Task) (task.Task, bool), place func(*lifecycle.Step)) (task.Task, error) {
	unlock, err := o.Locks.Lock(ctx, storage.StartLock)
	if err != nil {
		return t, err
	}
	defer unlock()
	tasks, err := storage.Read(o.Store, storage.Reader.Tasks)
	if existing, has := owner(tasks); has || err != nil {
		return existing, err
	}
	if i := slices.IndexFunc(tasks, func(other task.Task) bool { return other.Open() && other.Clone == t.Clone && other.Branch == t.Branch }); i >= 0 && t.Remotes.Branch != "" {
		return tasks[i], nil // its upstream is only what it builds on
	}
	if t.Worktree, err = o.checkoutOf(ctx, t.Clone, t.Branch); err != nil {
		return t, err
	}
	if pull != nil { // or it might be announced as ready to merge over unpushed commits
		withPull := t
		withPull.PR, withPull.Base = pull, pull.Base
		t.Local = o.newLocalView(tasks).of(ctx, withPull)
	}
	return o.create(t, func(_ storage.Writer, s *lifecycle.Step) error {
		if issue != nil {
			if other, has := ownerOfIssue(tasks, t.Project, issue.Ref); has {
				s.Notef("did not link %s, since task %d has it", issue.Ref.Key, other.ID)
			} else {
				s.SeeIssue(*issue)
			}
		}
		place(s)
		// The user is looking at it, so how it stands now is no news.
		s.Announce()
		s.Task.Attention.Unread = ""
		return nil
	})
}
