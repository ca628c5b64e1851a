package forge

import (
	"context"

	"pablo/core/task"
)

// Annotator is a forge to which checks report their errors, apart from their logs.
type Annotator interface {
	// Annotations lists a check's errors, without its warnings.
	Annotations(ctx context.Context, repo task.Repo, check task.Check) ([]task.Annotation, error)
}
