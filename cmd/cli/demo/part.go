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

// part is how far one task has come in its plot.
type part struct {
	*plot
	// written counts the rounds that the developer has written, and writtenOn is the pull request's head at the last.
	written   int
	writtenOn task.SHA
	// struck is set once the last written round has met its setback.
	struck bool
	// failing is the head on which the plot's check has failed, and failure is how.
	failing task.SHA
	failure *failure

	played map[beatID]bool
	// awaited is the beat that has been next since the time given.
	awaited beatID
	since   time.Time
}

func newPart(plot *plot) *part {
	p := &part{plot: plot, played: map[beatID]bool{}}
	if plot.Branch != "" {
		p.written = 1
	}
	return p
}

// setback is the round whose setback is still to come, or else one with none.
func (p *part) setback() round {
	if p.written == 0 || p.struck {
		return round{}
	}
	return p.Rounds[p.written-1]
}

type beatKind string

const (
	startChecks beatKind = "start-checks"
	finishCheck beatKind = "finish-check"
	beginWork   beatKind = "begin"
	mend        beatKind = "mend"
	handOver    beatKind = "hand-over"
	overtake    beatKind = "overtake"
	review      beatKind = "review"
	test        beatKind = "test"
	merge       beatKind = "merge"
)

// wait is how long someone takes over a beat.
func (p *part) wait(kind beatKind) time.Duration {
	if wait, set := p.Waits[kind]; set {
		return wait
	}
	switch kind {
	case startChecks, beginWork:
		return 0
	case finishCheck:
		return 1200 * time.Millisecond
	case handOver:
		return 2 * time.Second
	default:
		return 5 * time.Second
	}
}

// beatID tells a beat from others of its kind, so that none is played twice while the board has yet to show it.
type beatID struct {
	kind     beatKind
	occasion string
}

// beat is one thing that one of the simulated people does.
type beat struct {
	beatID
	play func(context.Context) error
}

func newBeat[T any](kind beatKind, occasion T, play func(context.Context) error) *beat {
	return &beat{beatID{kind, fmt.Sprint(occasion)}, play}
}

// scene is one task at one moment: as the board shows it, and as the forge has it.
type scene struct {
	*Demo
	*part
	card board.Card
	// pull is nil until there is one, and facts are its latest.
	pull  *sim.Pull
	facts task.PullRequest
}

// errInUse puts a beat off while the user has work of their own in its way.
var errInUse = errors.New("the worktree is in use")

func (d *Demo) scene(ctx context.Context, id task.ID) (scene, error) {
	detail, err := d.engine.Detail(ctx, id)
	if err != nil {
		return scene{}, err
	}
	s := scene{Demo: d, part: d.partOf(detail.Task), card: detail.Card}
	if s.part == nil {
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
func (s scene) next(alone bool) *beat {
	if !s.card.Open() || s.pull != nil && s.facts.State != task.PullOpen {
		return nil
	}
	next := s.checksBeat()
	if next == nil && !s.takenOver() {
		next = s.developersBeat(alone || s.Unattended)
		if next == nil {
			next = s.teamsBeat()
		}
	}
	if next == nil || s.played[next.beatID] {
		return nil
	}
	return next
}

// takenOver reports whether the user has put the task where it is, so that people leave it alone.
func (s scene) takenOver() bool {
	return s.card.State == task.Waiting || s.card.Cause.By == task.ByUser && s.card.Cause.Why == "moved by hand"
}

func (s scene) perform(ctx context.Context, b *beat) error {
	err := b.play(ctx)
	s.played[b.beatID] = err == nil
	return err
}

func (s scene) say(who task.Login, format string, args ...any) {
	s.tell(Moment{At: s.clock.now(), Who: string(who), Did: fmt.Sprintf(format, args...)})
}
