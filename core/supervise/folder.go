package supervise

import (
	"context"
	"slices"
	"strings"

	"pablo/core/agent"
	"pablo/core/task"
	"pablo/core/text"
	"pablo/core/workflow/gated"
)

// pointToFolder tells an agent of the folder. It starts at the top, as the paths in diffs and plans do,
// since some harnesses shut it out of all that lies above where it starts.
func (s *Supervisor) pointToFolder(ctx context.Context, t task.Task, briefing agent.Briefing) agent.Briefing {
	if folder := s.checkouts.FolderOf(ctx, s.ledger.Project(t), t.Clone); folder != "" {
		briefing.Sections = append([]agent.Section{{
			Heading: "The project's folder",
			Remark:  "The project is one folder of this repository, and its commands run there. Give paths from the top of the repository.",
			Quotes:  []agent.Quote{{Label: "Folder", Text: folder}},
		}}, briefing.Sections...)
	}
	return briefing
}

// workflowSettings has `protect` guard its files whether the user wrote them from the top or from the folder.
func (s *Supervisor) workflowSettings(ctx context.Context, t task.Task) gated.Settings {
	settings := s.ledger.Project(t).Workflows
	if folder := s.checkouts.FolderOf(ctx, s.ledger.Project(t), t.Clone); folder != "" {
		literal := text.LiteralGlob(folder)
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
