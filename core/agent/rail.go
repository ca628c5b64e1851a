package agent

// Rail is a limit that ends a run. Where it can be configured, its name is the key.
type Rail string

// The rails.
const (
	RailTimeout Rail = "timeout"
	// RailSilence often means that the harness is waiting out a spent quota.
	RailSilence Rail = "silence"
	RailSteps   Rail = "max_steps"
	RailTokens  Rail = "max_tokens"
	RailBudget  Rail = "budget_usd"
	// RailTokenBudget is RailBudget for a harness that tells no cost.
	RailTokenBudget Rail = "budget_tokens"
	RailRepeat      Rail = "repeated tool call"
	// RailWrites is a write by an agent that is read-only.
	RailWrites Rail = "writes"
)

// Tripped is the error of a run that a rail has ended.
type Tripped struct {
	Rail   Rail
	Detail string
}

func (t *Tripped) Error() string { return "stopped by " + string(t.Rail) + ": " + t.Detail }

// ReadOnly reports whether the agent may change no file.
func (p Profile) ReadOnly() bool { return len(p.Writes) == 0 }

// TellsCost reports whether the harness says what its tokens cost. If not, they are unpriced, and have budgets of their own.
func (p Profile) TellsCost() bool { return p.Harness != Codex }
