package intake

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pablo/core/fault"
	"pablo/core/lookup"
	"pablo/core/task"
)

// parsePull recognises the URL of a pull request on the forge of any of the projects.
func (in *Intake) parsePull(projects lookup.Projects, url string) (task.PullRef, bool) {
	for _, s := range projects.All {
		if ref, is := in.forge(s.Name, s.Remotes.Upstream.Repo.Host).ParsePull(url); is {
			return ref, true
		}
	}
	return task.PullRef{}, false
}

// interpret finds the project, and the issue if the text names one.
func (in *Intake) interpret(ctx context.Context, projects lookup.Projects, request StartRequest) (lookup.Repository, *task.IssueRef, error) {
	if pull, isPull := in.parsePull(projects, request.Text); isPull {
		return lookup.Repository{}, nil, fault.Usagef("that is a %s; `pablo adopt %s` makes a task of it", pull.Words().Pull, request.Text)
	}
	projects, request.Text = projects.Narrow(request.Text)
	var fitting []lookup.Repository
	var elsewhere *task.IssueRef
	refs := map[task.Project]task.IssueRef{}
	for _, s := range projects.All {
		ref, isIssue := in.parseIssue(s, request.Text)
		switch {
		case !isIssue:
		case ref.Repo == task.Repo{} && s.Scope().Covers(ref.Key), ref.Repo.Is(s.Remotes.Upstream.Repo), ref.Repo.Is(s.Remotes.Push.Repo), request.Where.Project != "":
			fitting, refs[s.Name] = append(fitting, s), ref
		default:
			elsewhere, refs[s.Name] = &ref, ref
		}
	}
	if len(fitting) == 0 && elsewhere != nil {
		fitting = slices.DeleteFunc(in.projectsFor(ctx, projects, elsewhere.Repo), func(s lookup.Repository) bool { return refs[s.Name].Key == "" })
	}
	switch {
	case len(projects.All) == 0:
		return lookup.Repository{}, nil, projects.WhyNone()
	case len(fitting) > 0:
		s, err := projects.Choose(fitting, request.Text)
		ref := refs[s.Name]
		return s, &ref, err
	case elsewhere != nil && elsewhere.Repo == task.Repo{}:
		return lookup.Repository{}, nil, errors.Join(append(projects.Broken, fmt.Errorf(
			"no project's keys cover %s; add its key to a project's `keys`, or name the project to work in with --project", elsewhere.Key))...)
	case elsewhere != nil:
		return lookup.Repository{}, nil, errors.Join(append(projects.Broken, fmt.Errorf(
			"no project is for %s; run this inside its clone, or name the project to work in with --project", elsewhere.Repo))...)
	case lookup.LooksLikeURL(request.Text):
		return lookup.Repository{}, nil, fault.Usagef("%s is not the URL of an issue in any project's tracker; check it, or describe the work in words", request.Text)
	}
	s, err := projects.ChooseAny("the task")
	return s, nil, err
}

func (in *Intake) parseIssue(s lookup.Repository, name string) (task.IssueRef, bool) {
	tracker, has := in.trackers[s.Tracker]
	if !has {
		return task.IssueRef{}, false
	}
	return tracker.Parse(name, s.Scope())
}

// looksLikeKey knows 12, #12, shop#12 and SHOP-12.
func looksLikeKey(s string) bool {
	team, number, _ := strings.Cut(s, "-")
	return !strings.ContainsAny(s, " \n") && (lookup.IsNumber(s[strings.IndexByte(s, '#')+1:]) || lookup.IsNumber(number) && team == strings.ToUpper(team))
}
