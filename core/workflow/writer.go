package workflow

import (
	"context"
	"errors"
	"fmt"

	"pablo/core/agent"
)

// Write is the job of an agent of the user's own that has `writes`. A red gate goes back to the same
// session, up to max_attempts in all, and what passes lands as one commit.
func Write(ctx context.Context, r *Runner) error {
	name := r.Run.Name
	work, err := r.Begin(ctx, string(name))
	if err != nil {
		return err
	}
	turn := Turn{Agent: name, Profile: r.Agents.Profiles[name], Scratch: work.Scratch}
	var first Tree
	for attempt := 1; ; attempt++ {
		edit, err := r.Edit(ctx, turn, nil)
		if err != nil {
			return err
		}
		if attempt == 1 {
			first = edit.Before
		}
		if edit.After == first {
			return r.DropScratch(ctx, r.Task.ID, work.Name)
		}
		err = r.Gate(ctx, work.Scratch)
		if red, is := errors.AsType[*RedGate](err); is && attempt < turn.Profile.Limits.MaxAttempts {
			// What the gates have written is not the agent's work.
			if err := r.Git.Restore(ctx, work.Path, edit.After); err != nil {
				return err
			}
			turn.Session, turn.Sections = edit.Session, []agent.Section{red.Section()}
			continue
		}
		if err != nil {
			return fmt.Errorf("its work stays in %s, since %w", work.Path, err)
		}
		if err := r.Commit(ctx, work, first, edit.After, fmt.Sprintf("Apply the changes of %s", name)); err != nil {
			return err
		}
		_, err = r.Deliver(ctx, work, "")
		return err
	}
}
