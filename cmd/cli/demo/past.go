package demo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"pablo/adapters/sim"
	"pablo/core/intake"
	"pablo/core/ledger"
	"pablo/core/lookup"
	"pablo/core/poll"
	"pablo/core/query"
	"pablo/core/task"
)

const (
	// beginning is before every milestone.
	beginning = 4 * 24 * time.Hour
	// hurriedAction is the time that an action is taken to last while the clock is hurried.
	hurriedAction = 30 * time.Second
	// awayFor is how long ago the user last looked, so that there is a digest to offer.
	awayFor = 4 * time.Hour
	// readAfter is the age at which the user is taken to have seen a task's news.
	readAfter = 20 * time.Minute
	// mostSteps is far more than any plot needs, and ends one that has got stuck.
	mostSteps = 300
	// narratedIssue is the plot that meets every setback.
	narratedIssue task.IssueKey = "DEPOT-88"
)

// Moment is one thing that happened: an event of pablo's, or else what someone simulated did.
type Moment struct {
	At    time.Time
	Event *ledger.Event
	// Who is a person, CI or an agent. An agent also has a Report, as Markdown.
	Who, Did, Report string
}

// Open plays the last few days through the engine, which fills the board and the inbox.
func (d *Demo) Open(ctx context.Context) error {
	d.past = &pastGit{quickGit: d.git, worktrees: map[string]*pastWorktree{}}
	err := d.hurriedly(d.past, func() error { return d.playPast(ctx) })
	d.past = nil
	if err != nil {
		return err
	}
	d.clock.setBack(awayFor)
	_, presentErr := d.engine.MarkPresent()
	d.clock.release()
	_, err = d.engine.RefreshInbox(ctx, "")
	return errors.Join(presentErr, err, d.markOldNewsRead(ctx), d.tick(ctx))
}

func (d *Demo) playPast(ctx context.Context) error {
	type step struct {
		milestone
		plot *plot
	}
	var steps []step
	for _, plot := range d.plots() {
		for _, m := range plot.Past {
			steps = append(steps, step{m, plot})
		}
	}
	slices.SortFunc(steps, func(a, b step) int { return cmp.Compare(b.Ago, a.Ago) })
	started := map[*plot]task.ID{}
	for _, step := range steps {
		d.clock.setBack(step.Ago)
		var err error
		if step.plot.Theirs {
			err = askForReview(ctx, step.plot)
		} else if started[step.plot] == 0 {
			started[step.plot], err = d.start(ctx, step.plot)
		}
		if err == nil && !step.plot.Theirs {
			err = d.hurry(ctx, started[step.plot], step.Reach)
		}
		if err != nil {
			return fmt.Errorf("playing the past of “%s”: %w", step.plot.Title, err)
		}
	}
	return nil
}

// Narrate plays one task's whole life at once, and tells of each moment.
func (d *Demo) Narrate(ctx context.Context, tell func(Moment)) error {
	d.tell = tell
	d.clock.setBack(time.Hour)
	plots := d.plots()
	return d.hurriedly(d.git, func() error {
		id, err := d.start(ctx, plots[slices.IndexFunc(plots, func(p *plot) bool { return p.Key == narratedIssue })])
		if err != nil {
			return err
		}
		return d.hurry(ctx, id, task.Closed)
	})
}

func (d *Demo) plots() []*plot {
	var plots []*plot
	for _, p := range d.projects {
		plots = append(plots, p.Plots...)
	}
	return plots
}

func (d *Demo) start(ctx context.Context, plot *plot) (task.ID, error) {
	what := cmp.Or(string(plot.Key), plot.Title)
	d.tell(Moment{At: d.clock.now(), Who: string(sim.User), Did: fmt.Sprintf("runs `pablo start %s`: “%s”", what, plot.Title)})
	outcome, err := d.engine.Start(ctx, intake.StartRequest{Text: what, Where: lookup.Where{Project: plot.project.Name}})
	d.relay(outcome.Events)
	return outcome.Task.ID, err
}

// hurry plays a task's actions with no waiting, and polls whenever there is none, until it is in the state.
func (d *Demo) hurry(ctx context.Context, id task.ID, goal task.State) error {
	for range mostSteps {
		if err := d.awaitAgents(ctx, id); err != nil {
			return err
		}
		s, err := d.situation(ctx, id)
		if err != nil {
			return err
		}
		switch next := s.next(true); {
		case s.card.State == goal:
			return nil
		case goal == task.Waiting:
			_, err = d.engine.Park(ctx, id)
		case next != nil:
			d.clock.skip(hurriedAction)
			err = s.perform(ctx, next)
		default:
			d.clock.skip(time.Second) // green checks count only after ci.settle
			err = d.poll(ctx, s.card.Project)
		}
		if err != nil {
			return err
		}
	}
	return fmt.Errorf("task %d never reached %s", id, goal)
}

func (d *Demo) poll(ctx context.Context, project task.Project) error {
	report, err := d.engine.Poll(ctx, poll.Request{Project: project})
	d.relay(report.Events)
	if err == nil && len(report.Problems) > 0 {
		err = errors.New(strings.Join(report.Problems, "\n"))
	}
	return err
}

func (d *Demo) relay(events []ledger.Event) {
	for _, event := range events {
		d.tell(Moment{At: d.clock.now(), Event: &event})
	}
}

// awaitAgents waits for the agents that are at work, and tells each report once.
func (d *Demo) awaitAgents(ctx context.Context, id task.ID) error {
	if err := errors.Join(d.supervisors.Wait(), context.Cause(ctx)); err != nil {
		return err
	}
	runs, err := d.engine.Runs(ctx, query.RunFilter{Task: id})
	for _, run := range runs {
		if run.ID > d.heard {
			d.heard = run.ID
			did := fmt.Sprintf("reports after %d steps and $%.2f", run.Usage.Steps, run.Usage.Cost)
			d.tell(Moment{At: run.Ended, Who: string(run.Name), Did: did, Report: run.Report})
		}
	}
	return err
}

func (d *Demo) markOldNewsRead(ctx context.Context) error {
	snapshot, err := d.engine.Snapshot(ctx, query.Filter{})
	for _, card := range snapshot.Board.Cards() {
		if card.Attention.Unread != "" && snapshot.Now.Sub(card.Since) > readAfter {
			err = errors.Join(err, d.engine.MarkRead(card.ID, card.Attention.Unread))
		}
	}
	return err
}
