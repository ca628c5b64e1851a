package engine

import (
	"context"
	"errors"
	"io"
	"strings"

	"pablo/core/task"
)

// SuggestMessage has an agent write the commit message for a task's uncommitted changes, and waits for it.
// It is a run like any other, so it queues, keeps to the rails and counts towards the day's cost.
func (e *Engine) SuggestMessage(ctx context.Context, id task.ID) (string, error) {
	runID, _, err := e.LaunchAgent(ctx, id, task.CommitWriter)
	if err != nil {
		return "", err
	}
	_ = e.Log(ctx, runID, true, io.Discard) // only the waiting is wanted; the run says how it went
	// Once the user has stopped waiting, nobody wants the answer. A run that has ended is left as it is.
	run, err := e.StopRun(context.WithoutCancel(ctx), runID)
	switch {
	case err != nil:
		return "", err
	case run.Status != task.RunDone:
		return "", errors.New("no message was written: " + run.Error)
	}
	return unfenced(run.Report), nil
}

// unfenced forgives the code fence that models like to put around an answer.
func unfenced(answer string) string {
	inside, closed := strings.CutSuffix(answer, "```")
	if _, body, multiline := strings.Cut(inside, "\n"); closed && multiline && strings.HasPrefix(inside, "```") {
		return strings.TrimSpace(body)
	}
	return answer
}
