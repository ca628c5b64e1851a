package demo

import (
	"context"
	"errors"
	"fmt"
	"time"

	"pablo/adapters/sim"
	"pablo/core/board"
	"pablo/core/fault"
	"pablo/core/task"
)

// progress is how far one task has come in its plot.
type progress struct {
	*plot
	// written counts the rounds that the developer has written, and writtenOn is the pull request's head at the last.
	written   int
	writtenOn task.SHA
	// struck is set once the last written round has met its setback.
	struck bool
	// failing is the head on which the plot's check has failed, and failure is how.
	failing task.SHA
	failure *failure

	played map[actionID]bool
	// awaited is the action that has been next since the time given.
	awaited actionID
	since   time.Time
}

func newProgress(plot *plot) *progress {
	p := &progress{plot: plot, played: map[actionID]bool{}}
	if plot.Branch != "" {
		p.written = 1
	}
	return p
}

// setback is the round whose setback is still to come, or else one with none.
func (p *progress) setback() round {
	if p.written == 0 || p.struck {
		return round{}
	}
	return p.Rounds[p.written-1]
}

type actionKind string

const (
	startChecks actionKind = "start-checks"
	finishCheck actionKind = "finish-check"
	beginWork   actionKind = "begin"
	fixFailure  actionKind = "mend"
	handOver    actionKind = "hand-over"
	overtake    actionKind = "overtake"
	review      actionKind = "review"
	test        actionKind = "test"
	merge       actionKind = "merge"
	autoMerge   actionKind = "auto-merge"
)

// wait is how long someone takes over an action.
func (p *progress) wait(kind actionKind) time.Duration {
	if wait, set := p.Waits[kind]; set {
		return wait
	}
	if kind == merge && !p.Unattended && !p.Theirs {
		return 90 * time.Second // the user gets to merge first
	}
	switch kind {
	case startChecks, beginWork:
		return 0
	case finishCheck:
		return 1200 * time.Millisecond
	case merge:
		if !p.Unattended {
			return 40 * time.Second // the user may want to merge it themselves
		}
		return 5 * time.Second
	case handOver:
		return 2 * time.Second
	default:
		return 5 * time.Second
	}
}

// actionID tells an action from others of its kind, so that none is played twice while the board has yet to show it.
type actionID struct {
	kind     actionKind
	occasion string
}

// action is one thing that one of the simulated people does.
type action struct {
	actionID
	play func(context.Context) error
}

func newAction[T any](kind actionKind, occasion T, play func(context.Context) error) *action {
	return &action{actionID{kind, fmt.Sprint(occasion)}, play}
}

// situation is one task at one moment: as the board shows it, and as the forge has it.
type situation struct {
	*Demo
	*progress
	card board.Card
	// pull is nil until there is one, and facts are its latest.
	pull  *sim.Pull
	facts task.PullRequest
}

// errInUse puts an action off while the user has work of their own in its way.
var errInUse = errors.New("the worktree is in use")

func (d *Demo) situation(ctx context.Context, id task.ID) (situation, error) {
	detail, err := d.engine.Detail(ctx, id)
	if err != nil {
		return situation{}, err
	}
	s := situation{Demo: d, progress: d.progressOf(detail.Task), card: detail.Card}
	if s.progress == nil {
		return s, fmt.Errorf("project %s was %w in the story", detail.Project, fault.ErrNotFound)
	}
	if detail.PR != nil {
		s.pull, err = d.world.Pull(detail.PR.Ref)
		if err == nil {
			s.facts, err = s.pull.Observe()
		}
	}
	return s, err
}

// next is what happens next to the task, or nil if that is up to pablo or the user.
// With alone, the simulated developer also does what is otherwise the user's to do.
func (s situation) next(alone bool) *action {
	if !s.card.Open() || s.pull != nil && s.facts.State != task.PullOpen {
		return nil
	}
	next := s.checksAction()
	switch {
	case next != nil || s.takenOver():
	case s.Theirs:
		next = s.colleaguesAction()
	default:
		next = s.developersAction(alone || s.Unattended)
		if next == nil {
			next = s.teamsAction()
		}
	}
	if next == nil || s.played[next.actionID] {
		return nil
	}
	return next
}

// takenOver reports whether the user has put the task where it is, so that people leave it alone.
func (s situation) takenOver() bool {
	return s.card.State == task.Waiting || s.card.Cause.By == task.ByUser && s.card.Cause.Why == "moved by hand"
}

func (s situation) perform(ctx context.Context, b *action) error {
	err := b.play(ctx)
	s.played[b.actionID] = err == nil
	return err
}

func (s situation) say(who task.Login, format string, args ...any) {
	s.tell(Moment{At: s.clock.now(), Who: string(who), Did: fmt.Sprintf(format, args...)})
}
