package simulation

import (
	"context"
	"strconv"

	"pablo/core/engine"
	"pablo/core/handover"
	"pablo/core/intake"
	"pablo/core/poll"
	"pablo/core/task"
)

func (w *world) poll() { w.pollWith(poll.Request{Now: w.chance(300)}) }

// pollQuickly asks only about running checks, so nothing may count on it for other news.
func (w *world) pollQuickly() { w.pollWith(poll.Request{Quick: true}) }

func (w *world) pollWith(request poll.Request) {
	w.spawn(intent{role: polling}, func(ctx context.Context, e *engine.Engine) error {
		_, err := e.Poll(ctx, request)
		return err
	})
}

func (w *world) start() {
	text := string(pick(w, w.issues...).Ref.Key)
	if w.chance(150) {
		text = "tidy up"
	}
	w.startOn(text)
}

func (w *world) startOn(text string) { w.startAs(intake.StartRequest{Text: text}) }

func (w *world) startAs(request intake.StartRequest) {
	w.spawn(intent{role: starting, to: task.InProgress}, func(ctx context.Context, e *engine.Engine) error {
		_, err := e.Start(ctx, request)
		return err
	})
}

func (w *world) adopt() {
	if len(w.pulls) == 0 {
		w.openForeign()
		return
	}
	w.adoptPull(pick(w, w.pulls...))
}

func (w *world) adoptPull(pr *pull) {
	request := intake.AdoptRequest{Text: strconv.Itoa(pr.Ref.Number)}
	w.spawn(intent{role: adopting}, func(ctx context.Context, e *engine.Engine) error {
		_, err := e.Adopt(ctx, request)
		return err
	})
}

func (w *world) anyCommand() {
	if len(w.model.tasks) > 0 {
		w.commandOn(pick(w, w.model.tasks...).stored.ID)
	}
}

// commandOn pays no heed to whether the command makes sense.
func (w *world) commandOn(id task.ID) {
	what := intent{
		task: id,
		role: pick(w, drafting, drafting, drafting, readying, readying, parking, parking, resuming, resuming,
			moving, moving, moving, closing, approving, denying, dismissing, rerunning),
	}
	what.hold, what.force = what.role == drafting && w.chance(300), what.role == closing && w.chance(400)
	if what.role == moving {
		what.to = pick(w, task.InProgress, task.Waiting, task.Draft, task.CIRed, task.ReadyToReview, task.WaitingReview,
			task.NeedsTesting, task.RequestChanges, task.TestingFailed)
	}
	w.command(what)
}

var stateAfter = map[role]task.State{drafting: task.Draft, readying: task.ReadyToReview, parking: task.Waiting, closing: task.Closed}

func (w *world) command(what intent) {
	if to, implied := stateAfter[what.role]; implied {
		what.to = to
	}
	w.spawn(what, func(ctx context.Context, e *engine.Engine) (err error) {
		switch id := what.task; what.role {
		case drafting:
			_, err = e.Draft(ctx, id, handover.Request{Message: "Go on", Hold: what.hold})
		case readying:
			_, err = e.Ready(ctx, id)
		case parking:
			_, err = e.Park(ctx, id)
		case resuming:
			_, err = e.Resume(ctx, id)
		case moving:
			_, err = e.Move(ctx, id, what.to)
		case closing:
			_, err = e.Close(ctx, id, what.force)
		case dismissing:
			_, err = e.Dismiss(ctx, id)
		case rerunning:
			_, err = e.Rerun(ctx, id)
		default:
			_, err = e.Answer(ctx, id, what.role == approving)
		}
		return err
	})
}
