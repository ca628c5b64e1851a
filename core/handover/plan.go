package handover

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pablo/core/english"
	"pablo/core/forge"
	"pablo/core/git"
	"pablo/core/task"
	"pablo/core/text"
	"pablo/core/workflow"
)

// Plan is what a draft would do, as far as is known without asking the forge.
type Plan struct {
	// Changes have the new files first.
	Changes []git.Change
	// Unfit stop the draft unless they are left out.
	Unfit []UnfitFile
	// Pull is the open pull request, if there is one. Its description comes with the Choices.
	Pull *task.PullRequest
	// Body is empty where the commits' messages will make it.
	Title, Body string
}

// Plan looks at the worktree.
func (d *Drafter) Plan(ctx context.Context, id task.ID) (Plan, error) {
	t, err := d.worktrees.Open(ctx, id)
	if err != nil {
		return Plan{}, err
	}
	status, err := d.git.Status(ctx, t.Worktree)
	if err == nil {
		err = d.checkFiles(ctx, t, status.Changes)
	}
	plan := Plan{Changes: newFirst(status.Changes), Title: pullTitle(t)}
	if unfit, some := errors.AsType[*UnfitFilesError](err); some {
		plan.Unfit, err = unfit.Files, nil
	}
	if t.HasOpenPR() {
		plan.Pull, plan.Title = t.PR, t.PR.Title
	} else if err == nil {
		plan.Body, err = d.templates.PullTemplate(t.Worktree)
	}
	if plan.Body != "" {
		plan.Body = d.withReference(t, text.Clean(plan.Body))
	}
	return plan, err
}

// Choices are what the forge has to add to a Plan.
type Choices struct {
	// Reviewers have the likeliest first.
	Reviewers []Suggestion
	Labels    []string
	// Body is the open pull request's description.
	Body string
}

// Suggestion is somebody to ask for a review, and why.
type Suggestion struct {
	Login task.Login
	Why   string
}

// Choices asks the forge, and changes nothing.
func (d *Drafter) Choices(ctx context.Context, id task.ID) (choices Choices, _ error) {
	t, err := d.worktrees.Open(ctx, id)
	if err != nil {
		return choices, err
	}
	if t.HasOpenPR() {
		// It is not masked, since it may be written back.
		pull, err := task.Only(d.forge(t.Project, t.Host()).Fetch(ctx, t.PR.Ref.Repo.Host, []task.PullRef{t.PR.Ref}))
		if err != nil {
			return choices, err
		}
		choices.Body = pull.Written().Body
	}
	labeler, can := d.forge(t.Project, t.Host()).(forge.Labeler)
	if !can {
		return choices, nil
	}
	options, err := labeler.DraftOptions(ctx, t.Remotes.Upstream.Repo)
	if err != nil {
		return choices, err
	}
	choices.Reviewers, choices.Labels = suggest(d.owners(ctx, t, options), options.Reviewers, options.User), labelNames(options.Labels)
	return choices, nil
}

// owners goes by the base's CODEOWNERS, since a branch cannot choose its own reviewers.
func (d *Drafter) owners(ctx context.Context, t task.Task, options forge.DraftOptions) []task.Login {
	const longestFile = 3 << 20
	base, err := d.git.Tracking(ctx, d.checkouts.Clone(t), t.Remotes.Upstream, t.Base)
	if err != nil {
		return nil
	}
	for _, place := range options.OwnerFiles {
		if file, err := d.git.ReadBlob(ctx, t.Worktree, workflow.Tree(base), place, longestFile); err == nil {
			return ownersOf(file, options.OwnerRegexps, d.touched(ctx, t, base))
		}
	}
	return nil
}

// touched lists what the pull request would change, as far as git can say: it is only for suggestions.
func (d *Drafter) touched(ctx context.Context, t task.Task, base task.SHA) []string {
	const most = 500
	status, _ := d.git.Status(ctx, t.Worktree)
	paths, _ := d.git.Touched(ctx, t.Worktree, base, status.Head)
	for _, change := range status.Changes {
		paths = append(paths, change.Path)
	}
	slices.Sort(paths)
	paths = slices.Compact(paths)
	return paths[:min(len(paths), most)]
}

// suggest ranks people by the files that they own, and then by how often they have reviewed.
func suggest(owners, earlier []task.Login, user task.Login) []Suggestion {
	type tally struct{ files, reviews int }
	var people []task.Login
	tallies := map[string]*tally{strings.ToLower(string(user)): {}}
	of := func(login task.Login) *tally {
		key := strings.ToLower(string(login))
		if tallies[key] == nil {
			tallies[key], people = &tally{}, append(people, login)
		}
		return tallies[key]
	}
	for _, login := range owners {
		of(login).files++
	}
	for _, login := range earlier {
		of(login).reviews++
	}
	slices.SortFunc(people, func(a, b task.Login) int {
		return cmp.Or(of(b).files-of(a).files, of(b).reviews-of(a).reviews, cmp.Compare(a, b))
	})
	suggestions := make([]Suggestion, len(people))
	for i, login := range people {
		var why []string
		if files := of(login).files; files > 0 {
			why = append(why, "owns "+english.Count(files, "file"))
		}
		if reviews := of(login).reviews; reviews > 0 {
			why = append(why, fmt.Sprintf("reviewed %d of yours", reviews))
		}
		suggestions[i] = Suggestion{Login: task.Login(text.Line(string(login))), Why: strings.Join(why, ", ")}
	}
	return suggestions
}
