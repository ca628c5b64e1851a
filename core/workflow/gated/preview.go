package gated

import (
	"context"
	"slices"
	"strings"

	"pablo/core/task"
	"pablo/core/workflow"
	"pablo/core/workflow/brief"
	"pablo/core/workflow/plan"
)

// Preview is the brief outside any run, as a builder would get it in a task's own worktree.
type Preview struct {
	Trees Trees
	Task  task.Task
	// Base is empty if it could not be found, which only makes the brief shorter.
	Base, Head task.SHA
	// Uncommitted are the paths that differ from Head.
	Uncommitted []string
	Gates       []string
	Settings    Settings
	Lessons     []task.Lesson
	// Run runs one of the project's commands in the worktree.
	Run func(script string) (output string, passed bool)
}

// Write lays out the brief for some files. With none, it is for those that the task has touched, planned or mentioned.
func (p Preview) Write(ctx context.Context, files []string) (_ string, err error) {
	facts := brief.Facts{Files: files, Lessons: p.Lessons}
	facts.Tree, err = p.Trees.TreeFiles(ctx, p.Task.Worktree, workflow.Tree(p.Head))
	if err != nil {
		return "", err
	}
	if len(files) == 0 {
		facts.Files = p.files(ctx, facts.Tree)
	}
	for _, command := range p.Gates {
		output, passed := p.Run(command)
		facts.Gates = append(facts.Gates, task.GateResult{Command: command, Passed: passed, Output: output})
	}
	if p.Settings.Brief != "" {
		output, worked := p.Run(briefScript(p.Settings.Brief, facts.Files))
		facts.Extra = output
		if !worked {
			facts.Extra += "\nThe brief command failed."
		}
	}
	return writeBrief(ctx, p.Trees, p.Task.Worktree, p.Head, facts)
}

func (p Preview) files(ctx context.Context, tree []string) (files []string) {
	if p.Base != "" {
		files, _ = p.Trees.Touched(ctx, p.Task.Worktree, p.Base, p.Head)
	}
	for _, path := range files {
		if strings.HasPrefix(path, "specs/") {
			document, _ := p.Trees.ReadBlob(ctx, p.Task.Worktree, workflow.Tree(p.Head), path, plan.MaxSize)
			parsed, _ := plan.Parse(document)
			files = append(files, parsed.Whole("").Files()...)
		}
	}
	files = slices.Concat(files, p.Uncommitted, mentioned(p.Task.Title+" "+p.Task.Request, tree, nil))
	slices.Sort(files)
	return slices.Compact(files)
}
