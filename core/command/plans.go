package command

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"pablo/core/cilog"
	"pablo/core/fault"
	"pablo/core/ledger"
	"pablo/core/settings"
	"pablo/core/task"
	"pablo/core/workflow/gated"
	"pablo/core/workflow/plan"
)

// LintPlan holds a plan to the checkout that the first of dirs is in, or else the next, and to its project's bounds.
func (c *Commands) LintPlan(ctx context.Context, project task.Project, document string, dirs ...string) (plan.Plan, error) {
	if err := c.ledger.Settings.CheckProject(project); err != nil {
		return plan.Plan{}, err
	}
	settings, _ := c.ledger.Settings.Project(project)
	root := settings.Path
	for _, dir := range dirs {
		if location, err := c.git.Locate(ctx, dir); err == nil && location.Worktree != "" {
			owner, known := c.projectAt(ctx, location.Clone)
			if project != "" && owner.Name != project {
				continue
			}
			root = location.Worktree
			if known {
				settings = owner
			}
			break
		}
	}
	if root == "" {
		return plan.Plan{}, fault.Usagef("a plan is checked against a checkout: run this inside one, or name a project with --project")
	}
	parsed, err := plan.Parse(document)
	if err != nil {
		return parsed, err
	}
	exists := func(path string) bool { return c.disk.Exists(filepath.Join(root, path)) }
	rules := settings.Workflows.PlanRules(exists, settings.Agents.Profiles[task.Builder])
	// To git a submodule is one entry, like a file.
	rules.Folder = func(path string) bool { return c.disk.Exists(filepath.Join(root, path)+"/.") && !exists(path+"/.git") }
	return parsed, parsed.Lint(rules)
}

func (c *Commands) projectAt(ctx context.Context, clone string) (settings.Project, bool) {
	for _, project := range c.ledger.Settings.Projects {
		if project.Path == clone {
			return project, true
		}
	}
	for _, project := range c.ledger.Settings.Projects {
		if location, err := c.git.Locate(ctx, project.Path); err == nil && location.Clone == clone {
			return project, true
		}
	}
	return settings.Project{}, false
}

// Brief computes, in the task's worktree, what a builder would be told.
func (c *Commands) Brief(ctx context.Context, id task.ID, request BriefRequest) (string, error) {
	t, err := c.worktrees.Open(ctx, id)
	if err != nil {
		return "", err
	}
	status, err := c.git.Status(ctx, t.Worktree)
	if err != nil {
		return "", err
	}
	project, mask := c.ledger.Project(t), c.checkouts.Masker(t)
	preview := gated.Preview{Trees: c.git, Task: t, Head: status.Head, Settings: project.Workflows}
	preview.Lessons, err = c.ledger.Lessons()
	if err != nil {
		return "", err
	}
	if len(request.Files) == 0 {
		preview.Base, _ = c.checkouts.DiffBase(ctx, t)
	}
	if !request.SkipGates {
		preview.Gates = project.Gates
	}
	for _, change := range status.Changes {
		preview.Uncommitted = append(preview.Uncommitted, change.Path)
	}
	if len(preview.Gates) > 0 && project.Sandbox.Enabled {
		if err := c.shell.CheckSandbox(ctx); err != nil {
			return "", err
		}
	}
	preview.Run = func(script string) (string, bool) {
		var output cilog.Reader
		masked := mask.Writer(&output)
		gate := c.gate(ctx, t)
		gate.Text, gate.Output = script, masked
		err := errors.Join(c.shell.Run(ctx, gate), masked.Close())
		return output.Digest().String(), err == nil
	}
	written, err := preview.Write(ctx, request.Files)
	return mask.Mask(written), errors.Join(err, ctx.Err())
}

// Lessons lists what the fix loop has learnt, oldest first.
func (c *Commands) Lessons(project task.Project) ([]task.Lesson, error) {
	if err := c.ledger.Settings.CheckProject(project); err != nil {
		return nil, err
	}
	lessons, err := c.ledger.Lessons()
	return slices.DeleteFunc(lessons, func(l task.Lesson) bool { return project != "" && l.Project != project }), err
}

// ForgetLessons drops the lessons with those signatures, or none if one is unknown.
func (c *Commands) ForgetLessons(signatures []task.Signature) error {
	return c.ledger.Update(func(tx *ledger.Tx) error {
		lessons, err := tx.Lessons()
		if err != nil {
			return err
		}
		for _, signature := range signatures {
			if !slices.ContainsFunc(lessons, func(l task.Lesson) bool { return l.Signature == signature }) {
				return fmt.Errorf("there is no lesson %q; `pablo lessons` lists them", signature)
			}
		}
		return tx.PutLessons(slices.DeleteFunc(lessons, func(l task.Lesson) bool { return slices.Contains(signatures, l.Signature) }))
	})
}
