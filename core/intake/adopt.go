package intake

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
	"pablo/core/lifecycle"
	"pablo/core/lookup"
	"pablo/core/observe"
	"pablo/core/task"
)

// Adopt makes tasks of pull requests that exist. It changes nothing on the forge and starts no agent.
// With All it goes on past a pull request that fails, and returns those errors at the end.
func (in *Intake) Adopt(ctx context.Context, request AdoptRequest) (task.Task, error) {
	if request.All && request.TakeOver {
		return task.Task{}, fault.Usagef("--all adopts only your own pull requests; name the ones to take over")
	}
	projects, err := in.projectsWithHere(ctx, request.Where)
	if err == nil && len(projects.All) == 0 {
		err = projects.WhyNone()
	}
	if err != nil {
		return task.Task{}, err
	}
	if request.All {
		return task.Task{}, in.adoptAll(ctx, projects)
	}
	t, err := in.adoptOne(ctx, projects, strings.TrimSpace(request.Text), request.TakeOver)
	switch {
	case err != nil:
	case request.TakeOver:
		return in.ledger.Change(t.ID, (*lifecycle.Step).TakeOver)
	case t.OnlyWatched() && t.Remotes.Push.Name == "":
		in.ledger.Warnf("%s comes from someone else's fork, so pablo only watches it", t.PR.Ref)
	case t.OnlyWatched():
		in.ledger.Warnf("%s", in.ledger.View(t).MustBeMine())
	}
	return t, err
}

// adoption is one pull request on its way to being a task.
type adoption struct {
	repository lookup.Repository
	ref        task.PullRef
	pull       task.PullRequest
	issue      *task.Issue
	// local is its branch in the clone, which may have another name.
	local task.Branch
	// mentioned are the issues that it may be about, likeliest first.
	mentioned []task.IssueRef
	takeOver  bool
}

func (in *Intake) adoptAll(ctx context.Context, projects lookup.Projects) error {
	tasks, err := in.ledger.Tasks()
	if err != nil {
		return err
	}
	failures := slices.Clone(projects.Broken)
	hosts := byHost(projects.All)
	for _, host := range slices.Sorted(maps.Keys(hosts)) {
		mine, err := in.forge(hosts[host][0].Name, host).Mine(ctx, host, upstreams(hosts[host]))
		failures = append(failures, err)
		slices.SortFunc(mine, func(a, b task.PullSummary) int { return a.Created.Compare(b.Created) })
		var wanted []adoption
		for _, pull := range mine {
			s, err := projects.Choose(projects.OfRepo(pull.Ref.Repo), pull.URL)
			if _, has := lookup.OwnerOfPull(tasks, pull); has {
				continue
			}
			failures = append(failures, err)
			if err == nil {
				wanted = append(wanted, adoption{repository: s, ref: pull.Ref})
			}
		}
		_, err = in.adoptPulls(ctx, host, wanted)
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}

func byHost(repositories []lookup.Repository) map[task.Host][]lookup.Repository {
	grouped := map[task.Host][]lookup.Repository{}
	for _, s := range repositories {
		host := s.Remotes.Upstream.Repo.Host
		grouped[host] = append(grouped[host], s)
	}
	return grouped
}

func upstreams(repositories []lookup.Repository) []task.Repo {
	var repos []task.Repo
	for _, s := range repositories {
		if !slices.ContainsFunc(repos, s.Remotes.Upstream.Repo.Is) {
			repos = append(repos, s.Remotes.Upstream.Repo)
		}
	}
	return repos
}

func (in *Intake) adoptOne(ctx context.Context, projects lookup.Projects, name string, takeOver bool) (task.Task, error) {
	projects, name = projects.Narrow(name)
	wanted, err := in.identify(ctx, projects, name)
	if err != nil {
		return task.Task{}, err
	}
	if wanted.ref.Number == 0 {
		return in.adoptBranch(ctx, wanted.repository, wanted.repository.PlainBranch(name))
	}
	wanted.takeOver = takeOver
	adopted, err := in.adoptPulls(ctx, wanted.ref.Repo.Host, []adoption{wanted})
	if ref, couldBe := in.parseIssue(wanted.repository, wanted.ref.String()); couldBe && errors.Is(err, fault.ErrNotFound) {
		if issue, unread := in.observer.ReadIssue(ctx, ref); unread == nil {
			err = fmt.Errorf("%s is an issue, not a %s; `pablo start %s` begins work on it", ref.Key, task.Forge(ref.Tracker).Words().Pull, issue.URL)
		}
	}
	if err != nil {
		return task.Task{}, err
	}
	return adopted[0], nil
}

// identify finds the pull request that a URL, a number or a branch stands for. A branch may have none.
func (in *Intake) identify(ctx context.Context, projects lookup.Projects, name string) (adoption, error) {
	if ref, isURL := in.parsePull(projects, name); isURL {
		fitting := in.projectsFor(ctx, projects, ref.Repo)
		if len(fitting) == 0 {
			return adoption{}, fmt.Errorf("no project is for %s; run this inside its clone", ref.Repo)
		}
		s, err := projects.Choose(fitting, name)
		return adoption{repository: s, ref: task.PullRef{Repo: s.Remotes.Upstream.Repo, Number: ref.Number}}, err
	}
	if name == "" || lookup.LooksLikeURL(name) {
		return adoption{}, fault.Usagef("%q is not a pull request's URL or number, nor a branch; for an issue use `pablo start`", name)
	}
	s, err := projects.ChooseAny(name)
	if err != nil {
		return adoption{}, err
	}
	repo := s.Remotes.Upstream.Repo
	if number, err := strconv.Atoi(strings.TrimLeft(name, lookup.Sigils)); err == nil && number > 0 {
		if words := s.Forge.Words(); name[0] == '#' && words.Sigil != "#" {
			return adoption{}, fault.Usagef("%s is an issue in %s, which `pablo start` takes; for the %s, write %d or '%s%d'", name, repo, words.Pull, number, words.Sigil, number)
		}
		return adoption{repository: s, ref: task.PullRef{Repo: repo, Number: number}}, nil
	}
	return in.pullOfBranch(ctx, s, s.PlainBranch(name))
}

func (in *Intake) adoptPulls(ctx context.Context, host task.Host, wanted []adoption) ([]task.Task, error) {
	if len(wanted) == 0 {
		return nil, nil
	}
	refs := make([]task.PullRef, len(wanted))
	for i, a := range wanted {
		refs[i] = a.ref
	}
	pulls, err := in.forge(wanted[0].repository.Name, host).Fetch(ctx, host, refs)
	if err != nil {
		return nil, err
	}
	var fit []adoption
	var failures []error
	routes := map[string]git.Routes{}
	for i, a := range wanted {
		a.pull = observe.MaskPull(pulls[i].Value)
		err := pulls[i].Err
		if _, known := routes[a.repository.Clone]; !known && err == nil {
			routes[a.repository.Clone], err = in.git.Routes(ctx, a.repository.Clone, a.repository.Remotes.Upstream.Repo)
		}
		if err == nil {
			err = in.findLocal(ctx, &a, routes[a.repository.Clone])
		}
		if err == nil {
			err = a.check()
		}
		failures = append(failures, err)
		if err == nil {
			a.mentioned = in.mentionedIssues(a.repository, a.pull.PullSummary, pulls[i].Value.Written())
			fit = append(fit, a)
		}
	}
	in.findIssues(ctx, fit)
	candidates := make([]candidate, len(fit))
	for i := range fit {
		candidates[i] = fit[i].candidate()
	}
	adopted, err := in.record(ctx, candidates...)
	return adopted, errors.Join(append(failures, err)...)
}

func (a adoption) check() error {
	switch {
	case a.pull.State != task.PullOpen:
		return fmt.Errorf("%s is %s; only an open %s can be adopted", a.pull.URL, a.pull.State, a.pull.Ref.Words().Pull)
	case a.fromOthersFork() && (a.takeOver || !a.pull.Theirs):
		return fmt.Errorf("%s comes from someone else's fork, which pablo cannot push to", a.pull.URL)
	}
	return nil
}

// fromOthersFork is false for the user's own fork, even if no remote points to it yet.
func (a adoption) fromOthersFork() bool {
	_, pushable := lookup.RemoteOf(a.repository.Remotes, a.pull.HeadOwner)
	return !pushable && (a.pull.Theirs || !strings.EqualFold(a.pull.HeadOwner, string(a.pull.Author.Login)))
}

func (a *adoption) candidate() candidate {
	t := task.Task{Project: a.repository.Name, Title: a.pull.Title}
	t.Clone, t.Branch, t.Remotes.Upstream = a.repository.Clone, a.local, a.repository.Remotes.Upstream
	t.Remotes.Push, _ = lookup.RemoteOf(a.repository.Remotes, a.pull.HeadOwner)
	if a.local != a.pull.Branch && t.Remotes.Push.Name != "" {
		t.Remotes.Branch = a.pull.Branch
	}
	return candidate{task: t, pull: &a.pull, issue: a.issue}
}

// adoptBranch makes a task of a branch that has no pull request yet.
func (in *Intake) adoptBranch(ctx context.Context, s lookup.Repository, branch task.Branch) (task.Task, error) {
	local, err := in.git.Branches(ctx, s.Clone)
	if err != nil {
		return task.Task{}, err
	}
	remote, err := in.git.RemoteBranches(ctx, s.Clone, s.Remotes.Upstream)
	if err != nil {
		return task.Task{}, err
	}
	base := cmp.Or(s.Base, remote.Default)
	switch {
	case branch == base:
		return task.Task{}, fmt.Errorf("%s is the base branch; `pablo start` makes a branch from it", branch)
	case local[branch] == "" && remote.Tips[branch] == "":
		return task.Task{}, fmt.Errorf("%s has no branch or open %s %q; `pablo adopt --all` takes all of yours", s.Remotes.Upstream.Repo, s.Forge.Words().Pull, branch)
	}
	found := []adoption{{repository: s, mentioned: in.mentionedIssues(s, task.PullSummary{Branch: branch}, task.Discussion{})}}
	in.findIssues(ctx, found)
	t := task.Task{Project: s.Name, Title: string(branch), Workplace: task.Workplace{Clone: s.Clone, Remotes: s.Remotes, Forge: s.Forge, Branch: branch, Base: base}}
	if issue := found[0].issue; issue != nil {
		t.Title = issue.Title
	}
	routes, err := in.git.Routes(ctx, s.Clone, s.Remotes.Upstream.Repo)
	if err == nil {
		t.Remotes, err = in.worktrees.RemotesOf(ctx, t, routes)
	}
	if err != nil {
		return task.Task{}, err
	}
	adopted, err := in.record(ctx, candidate{task: t, issue: found[0].issue})
	if err != nil {
		return task.Task{}, err
	}
	return adopted[0], nil
}
