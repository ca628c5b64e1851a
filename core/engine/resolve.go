package engine

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"pablo/core/task"
)

// Resolve finds the task that a person means by an id, an issue key, a branch, #PR or a URL, or with
// no name, by the folder that they are in.
func (e *Engine) Resolve(ctx context.Context, name string, where Where) (task.Task, error) {
	o, err := e.look()
	if err == nil {
		err = o.checkProject(where.Project)
	}
	if err != nil {
		return task.Task{}, err
	}
	name = strings.TrimSpace(name)
	if id, err := strconv.Atoi(name); err == nil && id > 0 {
		t, err := read(o.Store, func(r Reader) (task.Task, error) { return r.Task(task.ID(id)) })
		if err == nil && (where.Project == "" || t.Project == where.Project) {
			return t, nil
		}
	}
	live, err := read(o.Store, Reader.Tasks)
	if err != nil {
		return task.Task{}, err
	}
	if name == "" {
		return o.taskAt(ctx, live, where)
	}
	misfits := func(t task.Task) bool {
		return where.Project != "" && t.Project != where.Project || !answersTo(t, name)
	}
	fitting := slices.DeleteFunc(slices.Clone(live), misfits)
	if len(fitting) == 0 {
		archived, err := read(o.Store, Reader.Archived)
		if err != nil {
			return task.Task{}, err
		}
		fitting = slices.DeleteFunc(archived, misfits)
	}
	if numbered := "#" + name; len(fitting) == 0 && slices.ContainsFunc(live, func(t task.Task) bool { return answersTo(t, numbered) }) {
		return task.Task{}, fmt.Errorf("there is no task with the id %s; for the issue or pull request, write '%s'", name, numbered)
	}
	return pickTask(fitting, name, projectsAt(live, where.Dir))
}

func answersTo(t task.Task, name string) bool {
	address, _, _ := strings.Cut(name, "?")
	address, _, _ = strings.Cut(address, "#")
	under := func(url string) bool { return url != "" && within(strings.ToLower(address), strings.ToLower(url)) }
	keyed := func(repo task.Repo, key string) bool {
		return strings.EqualFold(name, key) || strings.EqualFold(name, repo.String()+key)
	}
	return string(t.Branch) == name ||
		t.Issue != nil && (keyed(t.Issue.Ref.Repo, string(t.Issue.Ref.Key)) || under(t.Issue.URL)) ||
		t.PR != nil && (keyed(t.PR.Ref.Repo, t.PR.Ref.String()) || under(t.PR.URL) || string(t.PR.Branch) == name)
}

func projectsAt(tasks []task.Task, dir string) []task.Project {
	var projects []task.Project
	for _, t := range tasks {
		if within(dir, t.Worktree) || within(dir, t.Clone) {
			projects = append(projects, t.Project)
		}
	}
	return projects
}

func pickTask(fitting []task.Task, name string, here []task.Project) (task.Task, error) {
	if len(fitting) == 0 {
		return task.Task{}, fmt.Errorf("there is no task %q; `pablo tasks` lists them", name)
	}
	for _, better := range []func(task.Task) bool{task.Task.Open, func(t task.Task) bool { return slices.Contains(here, t.Project) }} {
		if slices.ContainsFunc(fitting, better) {
			fitting = slices.DeleteFunc(fitting, func(t task.Task) bool { return !better(t) })
		}
	}
	newest := fitting[len(fitting)-1]
	sameProject := !slices.ContainsFunc(fitting, func(t task.Task) bool { return t.Project != newest.Project })
	if len(fitting) == 1 || !newest.Open() && sameProject {
		return newest, nil
	}
	ambiguous := &AmbiguousError{What: fmt.Sprintf("%q fits several tasks", name)}
	for _, t := range fitting {
		ambiguous.Candidates = append(ambiguous.Candidates, Candidate{Project: t.Project, Task: t.ID, Text: fmt.Sprintf("%d  %s  %s", t.ID, t.Project, t.Title)})
	}
	return task.Task{}, ambiguous
}

func (o *operation) taskAt(ctx context.Context, tasks []task.Task, where Where) (task.Task, error) {
	tasks = slices.DeleteFunc(tasks, func(t task.Task) bool { return where.Project != "" && t.Project != where.Project })
	slices.Reverse(tasks)
	made := func(t task.Task) bool { return t.MadeWorktree && within(where.Dir, t.Worktree) }
	if i := slices.IndexFunc(tasks, func(t task.Task) bool { return t.Open() && made(t) }); i >= 0 {
		return tasks[i], nil
	}
	// A checkout of the user's own belongs to a task only while it has the task's branch.
	if location, err := o.Git.Locate(ctx, where.Dir); err == nil && location.Worktree != "" {
		worktrees, err := o.Git.Worktrees(ctx, location.Clone)
		if err != nil {
			return task.Task{}, err
		}
		for _, t := range tasks {
			if o.clone(t) == location.Clone && holder(worktrees, t.Branch) == location.Worktree {
				return t, nil
			}
		}
	}
	if i := slices.IndexFunc(tasks, made); i >= 0 {
		return tasks[i], nil
	}
	return task.Task{}, usagef("this folder is no task's worktree; name the task by its id, issue, branch or #PR (`pablo tasks` lists them)")
}
