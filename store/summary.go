package store

import (
	"encoding/json"

	"pablo/core/task"
)

func (r reader) Summary() (task.StoredSummary, error) {
	summary, _, err := get[task.StoredSummary](r.tx, kindSummary.key())
	return summary, err
}

// PutSummary is never worth a backup.
func (w *writer) PutSummary(summary task.StoredSummary) error {
	body, err := json.Marshal(summary)
	if err == nil {
		_, err = w.tx.write(kindSummary.key(), body)
	}
	return err
}
