package tui

import (
	"context"

	"pablo/core/intake"
	"pablo/core/ledger"
	"pablo/core/query"
	"pablo/core/task"
)

func (f *fake) Review(ctx context.Context, request intake.ReviewRequest) (ledger.Outcome, error) {
	return f.command(ctx, nil, "Review", 1, request.Text)
}

func (f *fake) ReviewDiff(context.Context, task.ID) (query.ReviewDiff, error) {
	return query.ReviewDiff{}, nil
}
