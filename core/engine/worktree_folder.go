package engine

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"pablo/core/agent"
	"pablo/core/settings"
	"pablo/core/task"
	"pablo/core/workflow/gated"
)

// A project may be one folder of a monorepo. A worktree is still of the whole repository, and the
// project's files and commands belong in that folder of it.

// folderOf is the project's path from the top of its repository, or empty if it is the top.
func (o *operation) folderOf(ctx context.Context, project settings.Project, clone string) string {
	if project.Path == clone || project.Path == "" {
		return ""
	}
	location, _ := o.Git.Locate(ctx, project.Path) // a project that is gone has no folder
	return location.Folder
}

// commandDir is where the project's setup, teardown and gates run in one of the task's worktrees.
func (o *operation) commandDir(ctx context.Context, t task.Task, worktree string) string {
	return filepath.Join(worktree, o.folderOf(ctx, o.project(t), t.Clone))
}

// copyIn brings the project's files into a worktree, and names them from its top.
func (o *operation) copyIn(ctx context.Context, project settings.Project, clone, worktree string) (task.Copies, error) {
	folder := o.folderOf(ctx, project, clone)
	if folder == "" {
		return o.Files.Copy(project.Path, worktree, project.Copy)
	}
	copied, err := o.Files.Copy(project.Path, filepath.Join(worktree, folder), project.Copy)
	fromTop := task.Copies{}
	for name, digest := range copied {
		fromTop[path.Join(folder, name)] = digest
	}
	return fromTop, err
}

// pointToFolder tells an agent of the folder. It starts at the top, as the paths in diffs and plans do,
// since some harnesses shut it out of all that lies above where it starts.
func (o *operation) pointToFolder(ctx context.Context, t task.Task, briefing agent.Briefing) agent.Briefing {
	if folder := o.folderOf(ctx, o.project(t), t.Clone); folder != "" {
		briefing.Sections = append([]agent.Section{{
			Heading: "The project's folder",
			Remark:  "The project is one folder of this repository, and its commands run there. Give paths from the top of the repository.",
			Quotes:  []agent.Quote{{Label: "Folder", Text: folder}},
		}}, briefing.Sections...)
	}
	return briefing
}

// workflowSettings has `protect` guard its files whether the user wrote them from the top or from the folder.
func (o *operation) workflowSettings(ctx context.Context, t task.Task) gated.Settings {
	settings := o.project(t).Workflows
	if folder := o.folderOf(ctx, o.project(t), t.Clone); folder != "" {
		literal := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "{", `\{`).Replace(folder)
		globs := slices.Clone(settings.Protect.Always)
		for _, glob := range settings.Protect.Always {
			if !strings.HasPrefix(glob, "**/") {
				globs = append(globs, literal+"/"+glob)
			}
		}
		settings.Protect.Always = globs
	}
	return settings
}
