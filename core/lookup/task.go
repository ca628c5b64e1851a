package lookup

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"pablo/core/git"
	"pablo/core/task"
)

// Task finds the task that a person means by an id, an issue key, a branch, #PR or a URL, or with
// no name, by the folder that they are in.
func (f *Finder) Task(ctx context.Context, name string, where Where) (task.Task, error) {
	if err := f.ledger.Settings.CheckProject(where.Project); err != nil {
		return task.Task{}, err
	}
	name = strings.TrimSpace(name)
	var elsewhere task.Task
	if id, err := strconv.Atoi(name); err == nil && id > 0 {
		elsewhere, err = f.ledger.Task(task.ID(id))
		if err == nil && (where.Project == "" || elsewhere.Project == where.Project) {
			return elsewhere, nil
		}
	}
	live, err := f.ledger.Tasks()
	if err != nil {
		return task.Task{}, err
	}
	if name == "" {
		return f.taskAt(ctx, live, where)
	}
	foreign := func(t task.Task) bool { return where.Project != "" && t.Project != where.Project }
	misfits := func(t task.Task) bool { return foreign(t) || !AnswersTo(t, name) }
	fitting := slices.DeleteFunc(slices.Clone(live), misfits)
	if len(fitting) == 0 {
		archived, err := f.ledger.Archived()
		if err != nil {
			return task.Task{}, err
		}
		fitting = slices.DeleteFunc(archived, misfits)
	}
	if len(fitting) > 0 {
		return pickTask(fitting, name, f.ledger.Several(), projectsAt(live, where.Dir))
	}
	if i := slices.IndexFunc(live, func(t task.Task) bool { return AnswersTo(t, name) }); i >= 0 && elsewhere.ID == 0 {
		elsewhere = live[i]
	}
	if elsewhere.ID != 0 {
		return task.Task{}, fmt.Errorf("task %d is in project %s, not %s", elsewhere.ID, elsewhere.Project, where.Project)
	}
	return task.Task{}, noSuchTask(slices.DeleteFunc(live, foreign), name)
}

// noSuchTask says what may have been meant. It never picks one, since the command may be close.
func noSuchTask(tasks []task.Task, name string) error {
	const shortestHint = 3
	for _, sigil := range Sigils {
		numbered := string(sigil) + name
		if i := slices.IndexFunc(tasks, func(t task.Task) bool { return AnswersTo(t, numbered) }); i >= 0 {
			return fmt.Errorf("there is no task with the id %s; for the issue or %s, write '%s'", name, tasks[i].Words().Pull, numbered)
		}
	}
	if LooksLikeURL(name) {
		return fmt.Errorf("no task has %s; `pablo start` makes one of an issue, and `pablo adopt` of a pull request", name)
	}
	similar := slices.DeleteFunc(tasks, func(t task.Task) bool {
		return !strings.Contains(strings.ToLower(t.Title+"\n"+string(t.Branch)), strings.ToLower(name))
	})
	if len(similar) == 1 && len(name) >= shortestHint {
		return fmt.Errorf("there is no task %q; did you mean %d (%s)?", name, similar[0].ID, similar[0].Title)
	}
	return fmt.Errorf("there is no task %q; `pablo tasks` lists them", name)
}

// AnswersTo reports whether a name is the task's branch, worktree, issue or pull request.
func AnswersTo(t task.Task, name string) bool {
	address := plainAddress(name)
	under := func(url string) bool { return url != "" && within(address, plainAddress(url)) }
	keyed := func(repo task.Repo, key string) bool {
		prefix, reference := cutReference(name)
		return strings.EqualFold(name, key) || key == reference && namesRepo(prefix, t.Project, repo)
	}
	return string(t.Branch) == name || t.Issue != nil && strings.EqualFold(name, t.LongName()) || name == t.Remotes.Push.Name+"/"+string(t.RemoteBranch()) || t.MadeWorktree && name == t.Worktree ||
		t.Issue != nil && (keyed(t.Issue.Ref.Repo, string(t.Issue.Ref.Key)) || under(t.Issue.URL)) ||
		t.PR != nil && (keyed(t.PR.Ref.Repo, t.PR.Ref.String()) || under(t.PR.URL) || string(t.PR.Branch) == name)
}

// plainAddress is what is left of a URL however it was copied: from a browser's bar, or from a chat in angle brackets.
func plainAddress(url string) string {
	url = strings.ToLower(strings.Trim(url, "<>"))
	if i := strings.IndexAny(url, "?#"); i >= 0 {
		url = url[:i]
	}
	if _, rest, hasScheme := strings.Cut(url, "://"); hasScheme {
		url = rest
	}
	return strings.TrimPrefix(url, "www.")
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

func pickTask(fitting []task.Task, name string, several bool, here []task.Project) (task.Task, error) {
	named := func(t task.Task) bool { return strings.EqualFold(t.Name(several), name) }
	for _, better := range []func(task.Task) bool{task.Task.Open, named, func(t task.Task) bool { return slices.Contains(here, t.Project) }} {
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

func (f *Finder) taskAt(ctx context.Context, tasks []task.Task, where Where) (task.Task, error) {
	tasks = slices.DeleteFunc(tasks, func(t task.Task) bool { return where.Project != "" && t.Project != where.Project })
	slices.Reverse(tasks)
	made := func(t task.Task) bool { return t.MadeWorktree && within(where.Dir, t.Worktree) }
	if i := slices.IndexFunc(tasks, func(t task.Task) bool { return t.Open() && made(t) }); i >= 0 {
		return tasks[i], nil
	}
	// A checkout of the user's own belongs to a task only while it has the task's branch.
	if location, err := f.git.Locate(ctx, where.Dir); err == nil && location.Worktree != "" {
		worktrees, err := f.git.Worktrees(ctx, location.Clone)
		if err != nil {
			return task.Task{}, err
		}
		for _, t := range tasks {
			if f.checkouts.Clone(t) == location.Clone && git.CheckoutOf(worktrees, t.Branch) == location.Worktree {
				return t, nil
			}
		}
	}
	if i := slices.IndexFunc(tasks, made); i >= 0 {
		return tasks[i], nil
	}
	return task.Task{}, ErrNoTaskHere
}

// LooksLikeURL also knows one that was copied without its scheme.
func LooksLikeURL(s string) bool {
	host, _, hasPath := strings.Cut(s, "/")
	return !strings.ContainsAny(s, " \n") && (strings.Contains(s, "://") || hasPath && strings.HasSuffix(host, ".com"))
}

// LooksLikePull goes by the part of the address that each forge has before the number.
func LooksLikePull(s string) bool {
	isURL := (strings.HasPrefix(s, "https://") || strings.HasPrefix(s, "http://")) && len(strings.Fields(s)) == 1
	return isURL && (strings.Contains(s, "/pull/") || strings.Contains(s, "/pulls/") || strings.Contains(s, "/merge_requests/"))
}
