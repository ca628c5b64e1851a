package task

// Flow is what a workflow's run was asked to do.
type Flow struct {
	Request string `json:"request,omitempty"`
	// Instruction is what the user adds to the request, for each of the run's agents.
	Instruction string `json:"instruction,omitempty"`
	// Threads are those to address. With nil, they are all that wait for the user.
	Threads []ShortID `json:"threads,omitzero"`
	// Ungated lets a build run in a project with no gates, once the user has been told so.
	Ungated bool `json:"ungated,omitempty"`
	// Rosters has one entry, or none for the default roster. Only a bench has several.
	Rosters []Roster `json:"rosters,omitempty"`
	// Released is the hold that the run last went on from. It is zero after an interruption.
	Released Hold `json:"released,omitzero"`
}

// The workflows that rules refer to. A run is named after its workflow, as after its agent.
const (
	AddressWorkflow Agent = "address"
	BuildWorkflow   Agent = "build"
	FixWorkflow     Agent = "fix"
	PlanWorkflow    Agent = "plan"
	ReviewWorkflow  Agent = "review"
	SDLCWorkflow    Agent = "sdlc"
)
