package supervise

import (
	"pablo/core/ledger"
	"pablo/core/runs"
	"pablo/core/task"
)

// inbox is a run's messages as one turn sees them.
type inbox struct {
	*running
	to task.Agent
	// answered is what the agent said in the turn before, if that is to be kept with the first message.
	answered string
}

// Told is false if the store cannot be read, since a run that ends passes its unsent messages on.
func (s *running) Told() bool {
	run, err := s.ledger.Run(s.run.ID)
	return err == nil && run.HasUnsent()
}

func (i *inbox) Take() (texts []string, _ error) {
	if !i.Told() {
		return nil, nil
	}
	_, err := i.ledger.ChangeRun(i.run, func(_ *ledger.Tx, run *task.Run) error {
		texts = runs.Send(run, i.to, i.answered)
		return nil
	})
	if err != nil {
		return nil, err
	}
	i.answered = ""
	return texts, nil
}

func (i *inbox) Settle(delivery task.Delivery, after string) error {
	_, err := i.ledger.ChangeRun(i.run, func(_ *ledger.Tx, run *task.Run) error {
		runs.Settle(run, delivery, i.mask.Mask(after))
		return nil
	})
	return err
}
