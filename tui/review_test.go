package tui

import (
	"context"

	"pablo/core/intake"
	"pablo/core/ledger"
	"pablo/core/task"
)

func (f *fake) Review(ctx context.Context, request intake.ReviewRequest) (ledger.Outcome, error) {
	return f.command(ctx, nil, "Review", 1, request.Text)
}

func (f *fake) LookAt(id task.ID, commit task.SHA) error {
	return f.call(context.Background(), "LookAt", id, commit.Short())
}
