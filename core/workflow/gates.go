package workflow

import (
	"context"
	"fmt"

	"pablo/core/task"
	"pablo/core/text"
)

// RedGate is a gate that has failed.
type RedGate struct {
	Command, Output string
	Cause           error
}

func (g *RedGate) Error() string {
	failed := fmt.Sprintf("the gate `%s` failed: %s", text.Line(g.Command), g.Cause)
	if g.Output == "" {
		return failed
	}
	return failed + "\n\n" + text.Fenced("", g.Output)
}

// Gate runs the project's gates in order, and returns a *RedGate for the first that fails.
func (r *Runner) Gate(ctx context.Context, scratch task.Scratch) error {
	for _, command := range r.Gates {
		r.Logf("running the gate %s", text.Line(command))
		output, err := r.Script(ctx, scratch, command)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err != nil {
			return &RedGate{Command: command, Output: output, Cause: err}
		}
	}
	return nil
}
