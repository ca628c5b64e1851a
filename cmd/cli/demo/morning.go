package demo

import (
	"context"
	"errors"
	"time"

	"pablo/core/query"
	"pablo/core/task"
)

const tickEvery = 400 * time.Millisecond

// Play has the people go about their morning until ctx ends. Polling is the caller's.
func (d *Demo) Play(ctx context.Context) {
	for ctx.Err() == nil {
		// An action fails when the user has pulled something from under it. It is tried again if it still applies.
		_ = d.tick(ctx)
		_ = d.clock.sleep(ctx, tickEvery)
	}
}

// tick plays the actions whose time has come.
func (d *Demo) tick(ctx context.Context) error {
	snapshot, err := d.engine.Snapshot(ctx, query.Filter{})
	for _, card := range snapshot.Board.Cards() {
		err = errors.Join(err, d.tickTask(ctx, card.ID))
	}
	return err
}

// tickTask looks at the task afresh, since the user may have acted during another task's action.
func (d *Demo) tickTask(ctx context.Context, id task.ID) error {
	s, err := d.situation(ctx, id)
	if err != nil {
		return err
	}
	next, now := s.next(false), d.clock.now()
	if next == nil {
		s.awaited = actionID{}
		return nil
	}
	if s.awaited != next.actionID {
		s.awaited, s.since = next.actionID, now
	}
	if now.Sub(s.since) < s.wait(next.kind) {
		return nil
	}
	s.awaited = actionID{}
	if err := s.perform(ctx, next); !errors.Is(err, errInUse) {
		return err
	}
	return nil
}
