package trackerkit

import (
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"pablo/core/fault"
	"pablo/core/task"
	"pablo/core/tracker"
)

const (
	probeChunk = 100
	atOnce     = 4
)

// Poll is a batched observation: one cheap question says which issues are as they were, and only
// the others are looked at.
type Poll struct {
	// Unchanged lists the ids of those that are certainly as Known has them. A list may lag or be
	// cut short, so absence from it proves nothing.
	Unchanged func(ctx context.Context, known []task.Issue) ([]string, error)
	// Look observes one issue in full.
	Look func(ctx context.Context, watch tracker.Watch) (task.Issue, error)
}

// Observe is as tracker.Tracker's. Only an observation that has a Memo is answered with.
func (p Poll) Observe(ctx context.Context, watches []tracker.Watch) ([]task.Result[task.Issue], error) {
	unchanged, err := p.probe(ctx, watches)
	if err != nil {
		return nil, err
	}
	results := make([]task.Result[task.Issue], len(watches))
	looking, ctx := errgroup.WithContext(ctx)
	looking.SetLimit(atOnce)
	for i, watch := range watches {
		if reusable(watch) && slices.Contains(unchanged, watch.Known.Ref.ID) {
			results[i].Value = Since(*watch.Known, watch)
			continue
		}
		looking.Go(func() error {
			issue, err := p.Look(ctx, watch)
			if fault.IsOutage(err) || ctx.Err() != nil {
				return err
			}
			results[i] = task.Result[task.Issue]{Value: Since(issue, watch), Err: err}
			return nil
		})
	}
	if err := looking.Wait(); err != nil {
		return nil, err
	}
	return Whole(results)
}

func reusable(watch tracker.Watch) bool {
	return watch.Known != nil && watch.Known.Memo != "" && !watch.Reread
}

func (p Poll) probe(ctx context.Context, watches []tracker.Watch) ([]string, error) {
	var known []task.Issue
	for _, watch := range watches {
		if reusable(watch) {
			known = append(known, *watch.Known)
		}
	}
	if len(known) == 1 { // looking at it costs no more
		return nil, nil
	}
	var unchanged []string
	for chunk := range slices.Chunk(known, probeChunk) {
		ids, err := p.Unchanged(ctx, chunk)
		if fault.IsOutage(err) {
			return nil, err
		}
		unchanged = append(unchanged, ids...) // after any other error, looking at each tells more
	}
	return unchanged, nil
}

// Whole takes a batch in which the tracker answered for nothing as its failure as a whole.
func Whole[T any](results []task.Result[T]) ([]task.Result[T], error) {
	answered := func(r task.Result[T]) bool { return r.Err == nil || errors.Is(r.Err, fault.ErrNotFound) }
	if len(results) > 0 && !slices.ContainsFunc(results, answered) {
		return nil, results[0].Err
	}
	return results, nil
}
