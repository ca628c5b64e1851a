package task

import (
	"encoding/json"
	"time"
)

// StoredSummary spares a status bar the reading of a large board. It goes when a task changes, and nothing is lost with it.
type StoredSummary struct {
	// Inputs is a hash of all else that it was worked out from.
	Inputs uint64    `json:"inputs"`
	Made   time.Time `json:"made"`
	// Body is for package query alone, which may change its shape together with Inputs.
	Body json.RawMessage `json:"body"`
}
