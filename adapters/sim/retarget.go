package sim

import (
	"context"

	"pablo/core/forge"
	"pablo/core/task"
)

var _ forge.Retargeter = simForge{}

func (f simForge) Retarget(ctx context.Context, pull task.PullRequest, base task.Branch) error {
	_, err := f.onPull(ctx, "Retarget", pull.Ref, func(p *Pull) error {
		if p.Repo.Tip(base) == "" {
			return p.Repo.noBranch(base)
		}
		p.facts.Base = base
		p.touch()
		return nil
	})
	return err
}
