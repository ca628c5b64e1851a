package engine

import (
	"context"

	"pablo/core/ledger"
	"pablo/core/poll"
	"pablo/core/storage"
)

// Poll observes every task once, makes the transitions that are due and runs their effects.
func (e *Engine) Poll(ctx context.Context, request poll.Request) (poll.Report, error) {
	c, err := e.openToChange()
	if err != nil {
		return poll.Report{}, err
	}
	poller, when := c.poller(request), always
	if request.DryRun {
		when = ifItQueues // and it queues nothing
	}
	err = c.run(ctx, when, func() error { return poller.Poll(ctx) })
	if !request.DryRun {
		c.summarise()
	}
	if err != nil || !poller.HasCleanUp() {
		return poller.TakeReport(), err
	}
	cleanUp := func(ctx context.Context) (poll.Report, error) {
		err := c.run(ctx, when, func() error { return poller.CleanUp(ctx) })
		return poller.TakeReport(), err
	}
	if !request.LeaveCleanUp {
		return cleanUp(ctx)
	}
	report := poller.TakeReport()
	report.CleanUp = cleanUp
	return report, nil
}

// summarise spares `status` the reading of more tasks than a status bar can wait for. Should it fail, `status` reads them.
func (c *call) summarise() {
	const many = 100
	if count, _ := ledger.Read(&c.ledger.Reader, storage.Reader.TaskCount); count < many {
		return
	}
	_ = c.ledger.Update(func(tx *ledger.Tx) error {
		summary, worthStoring, err := c.queries.Summarise(tx)
		if !worthStoring {
			return err
		}
		return tx.PutSummary(summary)
	})
}

// SyncDue is the slow half of a poll. Call it after Poll.
func (e *Engine) SyncDue(ctx context.Context, request poll.Request) (poll.Report, error) {
	c, err := e.openToChange()
	if err != nil {
		return poll.Report{}, err
	}
	poller := c.poller(request)
	err = c.run(ctx, ifItQueues, func() error { return poller.SyncDue(ctx) })
	if !request.DryRun {
		c.summarise()
	}
	return poller.TakeReport(), err
}
