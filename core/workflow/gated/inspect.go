package gated

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pablo/core/english"
	"pablo/core/text"
	"pablo/core/workflow"
	"pablo/core/workflow/scope"
)

// inspect compares the files itself, whatever the agent says or has committed.
func (f *flow) inspect(ctx context.Context, a assignment, p *proposal) (err error) {
	p.files, err = f.Git.Snapshot(ctx, f.work.Path)
	if obstacle, is := errors.AsType[*workflow.Obstacle](err); is {
		return uncommittable(obstacle.Why)
	}
	if err != nil || p.files == f.files {
		return err
	}
	p.changes, err = f.trees.TreeChanges(ctx, f.work.Path, f.files, p.files)
	if err != nil {
		return err
	}
	p.own, err = f.agentsChanges(ctx, a, p)
	if err != nil {
		return err
	}
	breaches := a.scope.Breaches(p.own)
	if len(breaches) == 0 {
		return nil
	}
	const shown = 10
	if more := len(breaches) - shown; more > 0 {
		breaches = append(breaches[:shown], fmt.Sprintf("and %d more", more))
	}
	breach := fmt.Errorf("breach: %s %s. Its answer was refused and the files were restored", a.agent, strings.Join(breaches, "; "))
	if a.handedBack != "" {
		return errors.Join(breach, f.Git.Restore(ctx, f.work.Path, a.handedBack))
	}
	return errors.Join(breach, f.rollBack(ctx, p.phase))
}

// agentsChanges leaves out the changes that a person made while the agent was blocked, and that it has let be.
func (f *flow) agentsChanges(ctx context.Context, a assignment, p *proposal) (own []scope.Change, _ error) {
	if a.handedBack == "" {
		return p.changes, nil
	}
	since, err := f.Git.Changed(ctx, f.work.Path, a.handedBack, p.files)
	for _, change := range p.changes {
		own = append(own, slices.DeleteFunc(change.Split(), func(part scope.Change) bool { return !slices.Contains(since, part.Path) })...)
	}
	return own, err
}

// checkCommittable objects to what is within the scope, but would do harm in a commit.
func (f *flow) checkCommittable(ctx context.Context, a assignment, p *proposal) error {
	const mostRead = 8 << 20
	declared := slices.Contains(scope.Paths(p.changes), ".gitmodules")
	var problems []string
	for _, change := range p.own {
		_, copied := f.Task.Copied[change.Path]
		switch path := text.Line(change.Path); {
		case slices.Contains(a.scope.Named, change.Path):
		case change.Repository && !declared:
			problems = append(problems, path+" is a repository of its own, whose files a commit would leave out")
		case copied && change.Kind != scope.Modified && change.Kind != scope.Deleted:
			problems = append(problems, path+" is one of the developer's private files, and .gitignore no longer covers it")
		case change.Link, change.Kind == scope.Created && !change.Repository:
			content, err := f.trees.ReadBlob(ctx, f.work.Path, p.files, change.Path, mostRead)
			if err != nil {
				return err
			}
			if why := whyUnfit(change, content); why != "" {
				problems = append(problems, path+" "+why)
			}
		}
	}
	if problems == nil {
		return nil
	}
	return uncommittable(strings.Join(problems, "\n"))
}

func whyUnfit(change scope.Change, content string) string {
	if change.Link {
		return text.WhyLocalLink(change.Path, content)
	}
	return text.WhySecret(change.Path, []byte(content))
}

func uncommittable(detail string) error {
	return newObjection("The work cannot be committed", "Put this right, keep the rest of your work, and answer again.", detail)
}

// checkDeclaredFiles objects to files that an envelope declares but that the work does not hold.
func (f *flow) checkDeclaredFiles(ctx context.Context, p *proposal, declared []string) error {
	exists, err := f.existing(ctx, p.files)
	var missing []string
	for _, path := range declared {
		if !exists(path) {
			missing = append(missing, path)
		}
	}
	if err != nil || len(missing) == 0 {
		return err
	}
	return newObjection("A declared file is missing", "Your answer names files that are not in the checkout, or that git ignores. Write them, or correct the answer.", english.Some(missing))
}
