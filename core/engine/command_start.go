package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"pablo/core/fault"
	"pablo/core/git"
	"pablo/core/intake"
	"pablo/core/ledger"
	"pablo/core/lifecycle"
	"pablo/core/naming"
	"pablo/core/storage"
	"pablo/core/task"
	"pablo/core/text"
)

const (
	longestTitle   = 250
	longestRequest = 32 << 10
)

// Start makes a task with its branch and worktree. For an issue that has an open task, it returns that one.
func (e *Engine) Start(ctx context.Context, request intake.StartRequest) (ledger.Outcome, error) {
	o, err := e.act()
	if err != nil {
		return ledger.Outcome{}, err
	}
	t, err := o.start(ctx, request)
	if err == nil { // a task that was there already may have no worktree
		t, err = o.withWorktree(ctx, t.ID)
	}
	return o.outcome(t), err
}

func (o *operation) start(ctx context.Context, request intake.StartRequest) (task.Task, error) {
	request.Text = strings.TrimSpace(text.Clean(request.Text))
	switch {
	case request.Text == "":
		return task.Task{}, fault.Usagef("say what to start: an issue's URL or key, or a few words")
	case len(request.Text) > longestRequest:
		return task.Task{}, fault.Usagef("the text is over %d KiB; shorten it, or put it in an issue", longestRequest>>10)
	}
	n, err := o.neighbourhood(ctx, request.Where, true)
	if err != nil {
		return task.Task{}, err
	}
	s, ref, err := o.interpret(n, request)
	if err != nil {
		return task.Task{}, err
	}
	t := task.Task{Project: s.Name, Owned: true, Workplace: task.Workplace{Clone: s.clone, Remotes: s.remotes}}
	if ref == nil {
		return o.startFromText(ctx, s, t, request)
	}
	// Another start of the issue may be under way.
	unlock, err := o.Locks.Lock(ctx, storage.StartLockOn(s.Name, strings.ToLower(string(ref.Key))))
	if err != nil {
		return task.Task{}, err
	}
	defer unlock()
	if existing, found, err := o.taskOfIssue(s.Name, *ref); found || err != nil {
		return existing, err
	}
	issue, err := o.readIssue(ctx, *ref)
	if err != nil {
		return task.Task{}, err
	}
	issue.Signals = nil
	t.Issue, t.Title = &issue.Issue, issue.Title
	t, made, err := o.makeTask(ctx, s, t, request)
	if err != nil || !made {
		return t, err
	}
	if slices.Contains([]string{"closed", "done", "resolved", "canceled", "cancelled", "duplicate"}, strings.ToLower(issue.Status)) {
		o.warnf("the status of %s is %s; if you meant another issue, `pablo close %d` takes this back", ref.Key, issue.Status, t.ID)
	}
	return o.settle(ctx, t)
}

// startFromText makes a task each time, unless the same request was cut off after it had made one,
// which has no pull request yet.
func (o *operation) startFromText(ctx context.Context, s site, t task.Task, request intake.StartRequest) (task.Task, error) {
	t.Request = noSecrets.Mask(request.Text)
	t.Unconfirmed = fmt.Sprintf("%08x", crc32.ChecksumIEEE(fmt.Appendf(nil, "%q %q %q", t.Request, request.Branch, request.Base)))
	t.Title = text.Cut(text.FirstLine(t.Request), longestTitle)
	// With this lock, a start that has not confirmed its task is known to be dead.
	unlock, err := o.Locks.Lock(ctx, storage.StartLock+storage.LockName("-"+t.Unconfirmed))
	if err != nil {
		return task.Task{}, err
	}
	defer unlock()
	tasks, err := storage.Read(o.Store, storage.Reader.Tasks)
	if err != nil {
		return task.Task{}, err
	}
	if i := slices.IndexFunc(tasks, func(other task.Task) bool {
		return other.Unconfirmed == t.Unconfirmed && other.Request == t.Request && other.Project == t.Project && other.Open() && other.PR == nil
	}); i >= 0 {
		t, err = tasks[i], o.dispatch(ctx)
	} else {
		t, _, err = o.makeTask(ctx, s, t, request)
	}
	if err == nil {
		t, err = o.settle(ctx, t)
	}
	if err != nil {
		return t, err
	}
	if looksLikeKey(t.Request) {
		o.warnf("%s is no issue of project %s's tracker (%s), so it was taken for a title; `pablo close %d` takes this back", t.Request, s.Name, s.Tracker, t.ID)
	}
	return o.change(t.ID, func(step *lifecycle.Step) error { step.Task.Unconfirmed = ""; return nil })
}

// interpret finds the project, and the issue if the text names one.
func (o *operation) interpret(n neighbourhood, request intake.StartRequest) (site, *task.IssueRef, error) {
	if _, isPull := o.Forge.ParsePull(request.Text); isPull {
		return site{}, nil, fault.Usagef("that is a pull request; `pablo adopt %s` makes a task of it", request.Text)
	}
	n, request.Text = n.narrow(request.Text)
	var fitting []site
	var elsewhere *task.IssueRef
	refs := map[task.Project]task.IssueRef{}
	for _, s := range n.sites {
		ref, isIssue := o.parseIssue(s, request.Text)
		switch {
		case !isIssue:
		case ref.Repo == task.Repo{} && s.scope().Covers(ref.Key), ref.Repo.Is(s.remotes.Upstream.Repo), ref.Repo.Is(s.remotes.Push.Repo), request.Where.Project != "":
			fitting, refs[s.Name] = append(fitting, s), ref
		default:
			elsewhere = &ref
		}
	}
	switch {
	case len(n.sites) == 0:
		return site{}, nil, n.none()
	case len(fitting) > 0:
		s, err := n.choose(fitting, request.Text)
		ref := refs[s.Name]
		return s, &ref, err
	case elsewhere != nil && elsewhere.Repo == task.Repo{}:
		return site{}, nil, errors.Join(append(n.broken, fmt.Errorf(
			"no project's keys cover %s; add its key to a project's `keys`, or name the project to work in with --project", elsewhere.Key))...)
	case elsewhere != nil:
		return site{}, nil, errors.Join(append(n.broken, fmt.Errorf(
			"no project is for %s; run this inside its clone, or name the project to work in with --project", elsewhere.Repo))...)
	case looksLikeURL(request.Text):
		return site{}, nil, fault.Usagef("%s is not the URL of an issue in any project's tracker; check it, or describe the work in words", request.Text)
	}
	s, err := n.chooseAny("the task")
	return s, nil, err
}

func (o *operation) parseIssue(s site, name string) (task.IssueRef, bool) {
	tracker, has := o.Trackers[s.Tracker]
	if !has {
		return task.IssueRef{}, false
	}
	return tracker.Parse(name, s.scope())
}

// looksLikeKey knows 12, #12, shop#12 and SHOP-12.
func looksLikeKey(s string) bool {
	team, number, _ := strings.Cut(s, "-")
	return !strings.ContainsAny(s, " \n") && (isNumber(s[strings.IndexByte(s, '#')+1:]) || isNumber(number) && team == strings.ToUpper(team))
}

func looksLikeURL(s string) bool {
	host, _, hasPath := strings.Cut(s, "/")
	return !strings.ContainsAny(s, " \n") && (strings.Contains(s, "://") || hasPath && strings.HasSuffix(host, ".com"))
}

func (o *operation) taskOfIssue(project task.Project, ref task.IssueRef) (task.Task, bool, error) {
	tasks, err := storage.Read(o.Store, storage.Reader.Tasks)
	t, found := ownerOfIssue(tasks, project, ref)
	return t, found, err
}

func ownerOfIssue(tasks []task.Task, project task.Project, ref task.IssueRef) (task.Task, bool) {
	i := slices.IndexFunc(tasks, func(t task.Task) bool {
		return t.Open() && t.Project == project && t.Issue != nil && t.Issue.Ref.Is(ref)
	})
	if i < 0 {
		return task.Task{}, false
	}
	return tasks[i], true
}

// makeTask gives the task its branch and worktree and records it, or leaves nothing.
func (o *operation) makeTask(ctx context.Context, s site, t task.Task, request intake.StartRequest) (_ task.Task, made bool, _ error) {
	// What a killed start has left can make the fetch fail.
	if err := o.tidyStarts(ctx); err != nil {
		return task.Task{}, false, err
	}
	taken := naming.Taken{}
	var upstream map[task.Branch]task.SHA
	for _, remote := range slices.Compact([]task.Remote{s.remotes.Upstream, s.remotes.Push}) {
		listed, err := o.Git.RemoteBranches(ctx, s.clone, remote)
		if err != nil {
			return task.Task{}, false, err
		}
		for name := range listed.Tips {
			taken[name] = fmt.Sprintf("branch %s on %s", name, remote.Name)
		}
		if t.Base == "" {
			t.Base, upstream = plainBase(cmp.Or(request.Base, s.Base, listed.Default), remote, listed), listed.Tips
		}
	}
	forkPoint, err := o.forkPointOn(ctx, s, t.Base, upstream)
	if err != nil {
		return task.Task{}, false, err
	}
	from := forkPoint.Commit
	t.Base, t.ForkPoint = forkPoint.Base, forkPoint

	place, unlock, err := o.reservePlace(ctx, s, t, request.Branch, taken, from)
	if err != nil {
		return task.Task{}, false, err
	}
	defer unlock()
	log := o.logForStart(place)
	// The checkout runs the user's hooks, which may take any time.
	if t.Workplace, err = o.makeWorktree(ctx, s.Project, place, from, log); err != nil {
		return task.Task{}, false, err
	}
	recorded, made, err := o.recordStart(ctx, t, from)
	if !made && recorded.Branch != t.Branch {
		return recorded, false, errors.Join(err, o.unmakeWorktree(ctx, t.Workplace, from, log))
	}
	if !made { // the branch was adopted meanwhile, and the worktree is that task's
		return recorded, false, log(nil)
	}
	return recorded, true, o.dispatch(ctx)
}

// reservePlace chooses the branch and the folder, and puts them on record so that no other start does.
func (o *operation) reservePlace(ctx context.Context, s site, t task.Task, wanted task.Branch, taken naming.Taken, from task.SHA) (_ task.Workplace, unlockMaking func(), _ error) {
	place := t.Workplace
	unlock, err := o.Locks.Lock(ctx, storage.StartLock)
	if err != nil {
		return place, nil, err
	}
	defer unlock()
	if err := o.takeBackStarts(ctx); err != nil {
		return place, nil, err
	}
	shared, err := storage.Read(o.Store, storage.Reader.Shared)
	if err != nil {
		return place, nil, err
	}
	var folders []string
	for _, making := range shared.Starting {
		folders = append(folders, making.Worktree)
		if making.Clone == place.Clone {
			taken[making.Branch] = fmt.Sprintf("branch %s of another start", making.Branch)
		}
	}
	if place.Branch, err = o.chooseBranch(ctx, s, t, wanted, taken); err != nil {
		return place, nil, err
	}
	place.Worktree = o.unusedFolder(s.Worktrees, place.Branch, folders...)
	if unlockMaking, err = o.Locks.Lock(ctx, makingLock(place.Clone, place.Branch)); err != nil {
		return place, nil, err
	}
	if err := o.logForStart(place)(&task.PendingWorktree{Clone: place.Clone, Worktree: place.Worktree, Branch: place.Branch, From: from}); err != nil {
		unlockMaking()
		return place, nil, err
	}
	return place, unlockMaking, nil
}

// recordStart makes the task, unless one has been adopted for its branch or its issue meanwhile.
func (o *operation) recordStart(ctx context.Context, t task.Task, from task.SHA) (_ task.Task, made bool, _ error) {
	unlock, err := o.Locks.Lock(ctx, storage.StartLock)
	if err != nil {
		return task.Task{}, false, err
	}
	defer unlock()
	tasks, err := storage.Read(o.Store, storage.Reader.Tasks)
	if err != nil {
		return task.Task{}, false, err
	}
	if i := slices.IndexFunc(tasks, func(other task.Task) bool { return other.Open() && other.Clone == t.Clone && other.Branch == t.Branch }); i >= 0 {
		return tasks[i], false, nil
	}
	why := "started"
	if t.Issue != nil {
		if existing, found := ownerOfIssue(tasks, t.Project, t.Issue.Ref); found {
			return existing, false, nil
		}
		why = "started from " + string(t.Issue.Ref.Key)
	}
	created, err := o.create(t, func(w storage.Writer, step *lifecycle.Step) error {
		step.Enter(task.InProgress, lifecycle.Command("%s on %s at %s", why, t.Base, from.Short()))
		return errors.Join(o.queueSetup(w, step), editShared(w, func(shared *task.Shared) { forgetStart(shared, t.Clone, t.Branch) }))
	})
	return created, err == nil, err
}

// plainBase also takes a base as git spells it, such as origin/main.
func plainBase(base task.Branch, remote task.Remote, listed git.RemoteBranches) task.Branch {
	if listed.Tips[base] != "" {
		return base
	}
	return task.Branch(strings.TrimPrefix(string(base), remote.Name+"/"))
}

func (o *operation) fetchBase(ctx context.Context, s site, base task.Branch) (task.SHA, error) {
	if base == "" {
		return "", fmt.Errorf("%s has no default branch; push a first commit, or name one with --base", s.remotes.Upstream.Repo)
	}
	tip, err := o.Git.Fetch(ctx, s.clone, s.remotes.Upstream, base)
	if errors.Is(err, fault.ErrNotFound) {
		err = fmt.Errorf("%s has no branch %s to start from; push it, or name another branch or an open task with --base", s.remotes.Upstream.Repo, base)
	}
	return tip, err
}

// chooseBranch takes the user's name as it is or not at all. A name of pablo's own also avoids those of past tasks.
func (o *operation) chooseBranch(ctx context.Context, s site, t task.Task, wanted task.Branch, taken naming.Taken) (task.Branch, error) {
	local, err := o.Git.Branches(ctx, s.clone)
	if err != nil {
		return "", err
	}
	for name := range local {
		taken[name] = "branch " + string(name)
	}
	others, err := storage.Read(o.Store, storage.AllTasks)
	if err != nil {
		return "", err
	}
	for _, other := range others {
		if other.Project == s.Name && (other.Open() || wanted == "") {
			taken[other.Branch] = fmt.Sprintf("branch %s of task %d", other.Branch, other.ID)
		}
	}
	if wanted == "" {
		var key task.IssueKey
		if t.Issue != nil {
			key = t.Issue.Ref.Key
		}
		wanted = taken.Unused(naming.Branch(s.BranchPattern, key, t.Title))
	}
	if err := o.Git.CheckBranchName(ctx, wanted); err != nil {
		return "", &fault.UsageError{Problem: err.Error()}
	}
	if obstacle, blocked := taken.Obstacle(wanted); blocked {
		cure := "choose another --branch"
		if taken[wanted] != "" && wanted != t.Base && !slices.ContainsFunc(others, func(other task.Task) bool { return other.Open() && other.Branch == wanted }) {
			cure += fmt.Sprintf(", or go on with that one: `pablo adopt %s`", wanted)
		}
		return "", fmt.Errorf("cannot make branch %s: %s; %s", wanted, obstacle, cure)
	}
	return wanted, nil
}
