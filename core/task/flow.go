package task

// Flow is what a workflow's run was asked to do.
type Flow struct {
	Request string `json:"request,omitempty"`
	// Rosters has one entry, or none for the default roster. Only a bench has several.
	Rosters []Roster `json:"rosters,omitempty"`
	// Released is the hold that the run last went on from. It is zero after an interruption.
	Released Hold `json:"released,omitzero"`
}
