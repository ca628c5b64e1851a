package tracker

import (
	"context"

	"pablo/core/task"
)

// Linker is a tracker that records links between issues, besides the mentions in their text.
type Linker interface {
	Links(ctx context.Context, ref task.IssueRef) ([]task.IssueLink, error)
}

// Wiki is a tracker that comes with one.
type Wiki interface {
	// Pages reads up to limit pages that an issue's text links to. With an error it still gives those that it has read.
	Pages(ctx context.Context, issue task.IssueText, limit int) ([]task.Page, error)
}
