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
		// A beat fails when the user has pulled something from under it. It is tried again if it still applies.
		_ = d.tick(ctx)
		_ = d.clock.sleep(ctx, tickEvery)
	}
}

// tick plays the beats whose time has come.
func (d *Demo) tick(ctx context.Context) error {
	snapshot, err := d.engine.Snapshot(ctx, query.Filter{})
	for _, card := range snapshot.Board.Cards() {
		err = errors.Join(err, d.tickTask(ctx, card.ID))
	}
	return err
}

// tickTask looks at the task afresh, since the user may have acted during another task's beat.
func (d *Demo) tickTask(ctx context.Context, id task.ID) error {
	s, err := d.scene(ctx, id)
	if err != nil {
		return err
	}
	next, now := s.next(false), d.clock.now()
	if next == nil {
		s.awaited = beatID{}
		return nil
	}
	if s.awaited != next.beatID {
		s.awaited, s.since = next.beatID, now
	}
	if now.Sub(s.since) < s.wait(next.kind) {
		return nil
	}
	s.awaited = beatID{}
	if err := s.perform(ctx, next); !errors.Is(err, errInUse) {
		return err
	}
	return nil
}
