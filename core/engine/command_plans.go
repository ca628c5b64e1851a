package engine

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"pablo/core/agent"
	"pablo/core/command"
	"pablo/core/fault"
	"pablo/core/machine"
	"pablo/core/settings"
	"pablo/core/storage"
	"pablo/core/task"
	"pablo/core/workflow/gated"
	"pablo/core/workflow/plan"
)

// LintPlan holds a plan to the checkout that the first of dirs is in, or else the next, and to its project's bounds.
func (e *Engine) LintPlan(ctx context.Context, project task.Project, document string, dirs ...string) (plan.Plan, error) {
	o, err := e.look()
	if err := errors.Join(err, o.checkProject(project)); err != nil {
		return plan.Plan{}, err
	}
	settings, _ := o.settings.Project(project)
	root := settings.Path
	for _, dir := range dirs {
		if location, err := o.Git.Locate(ctx, dir); err == nil && location.Worktree != "" {
			owner, known := o.projectAt(ctx, location.Clone)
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
	exists := func(path string) bool { return o.Files.Exists(filepath.Join(root, path)) }
	rules := settings.Workflows.PlanRules(exists, settings.Agents.Profiles[task.Builder])
	// To git a submodule is one entry, like a file.
	rules.Folder = func(path string) bool { return o.Files.Exists(filepath.Join(root, path)+"/.") && !exists(path+"/.git") }
	return parsed, parsed.Lint(rules)
}

func (o *operation) projectAt(ctx context.Context, clone string) (settings.Project, bool) {
	for _, project := range o.settings.Projects {
		if project.Path == clone {
			return project, true
		}
	}
	for _, project := range o.settings.Projects {
		if location, err := o.Git.Locate(ctx, project.Path); err == nil && location.Clone == clone {
			return project, true
		}
	}
	return settings.Project{}, false
}

// Brief computes, in the task's worktree, what a builder would be told.
func (e *Engine) Brief(ctx context.Context, id task.ID, request command.BriefRequest) (string, error) {
	o, err := e.look()
	if err != nil {
		return "", err
	}
	t, err := o.withWorktree(ctx, id)
	if err != nil {
		return "", err
	}
	status, err := o.Git.Status(ctx, t.Worktree)
	if err != nil {
		return "", err
	}
	project, mask := o.project(t), o.masker(t)
	preview := gated.Preview{Trees: o.Git, Task: t, Head: status.Head, Settings: project.Workflows}
	if preview.Lessons, err = storage.Read(o.Store, storage.Reader.Lessons); err != nil {
		return "", err
	}
	if len(request.Files) == 0 {
		preview.Base, _ = o.diffBase(ctx, t)
	}
	if !request.SkipGates {
		preview.Gates = project.Gates
	}
	for _, change := range status.Changes {
		preview.Uncommitted = append(preview.Uncommitted, change.Path)
	}
	preview.Run = func(script string) (string, bool) {
		excerpt := agent.NewLogExcerpter()
		masked := mask.Writer(excerpt)
		err := errors.Join(o.Shell.Run(ctx, machine.Script{Text: script, Dir: t.Worktree, Env: o.taskEnv(t), Output: masked}), masked.Close())
		return excerpt.String(), err == nil
	}
	written, err := preview.Write(ctx, request.Files)
	return mask.Mask(written), errors.Join(err, ctx.Err())
}

// Lessons lists what the fix loop has learnt, oldest first.
func (e *Engine) Lessons(project task.Project) ([]task.Lesson, error) {
	o, err := e.look()
	if err := errors.Join(err, o.checkProject(project)); err != nil {
		return nil, err
	}
	lessons, err := storage.Read(o.Store, storage.Reader.Lessons)
	return slices.DeleteFunc(lessons, func(l task.Lesson) bool { return project != "" && l.Project != project }), err
}

// ForgetLessons drops the lessons with those signatures, or none if one is unknown.
func (e *Engine) ForgetLessons(signatures []task.Signature) error {
	o, err := e.act()
	if err != nil {
		return err
	}
	return o.Store.Update(func(w storage.Writer) error {
		lessons, err := w.Lessons()
		if err != nil {
			return err
		}
		for _, signature := range signatures {
			if !slices.ContainsFunc(lessons, func(l task.Lesson) bool { return l.Signature == signature }) {
				return fmt.Errorf("there is no lesson %q; `pablo lessons` lists them", signature)
			}
		}
		return w.PutLessons(slices.DeleteFunc(lessons, func(l task.Lesson) bool { return slices.Contains(signatures, l.Signature) }))
	})
}
