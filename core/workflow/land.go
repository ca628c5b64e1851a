package workflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"pablo/core/lifecycle"
	"pablo/core/task"
)

// remoteCheckTimeout bounds the look at the remote after a push whose outcome is in doubt.
const remoteCheckTimeout = 45 * time.Second

// ErrAsked is for a landing that waits for consent to push. Resume goes on with it once that is answered.
var ErrAsked = errors.New("the push waits for `pablo approve`")

// Obstaclef makes an *Obstacle.
func Obstaclef(format string, args ...any) error { return &Obstacle{Why: fmt.Sprintf(format, args...)} }

// Refs is the folder of the refs that pablo keeps for a task.
func Refs(id task.ID) string { return fmt.Sprintf("refs/pablo/tasks/%d/", id) }

func backupRef(id task.ID, tip task.SHA) string { return Refs(id) + "before/" + tip.Short() }

// Lander is the only code that moves a task's branch. Its callers hold the task's lock.
//
// A landing is recorded, pushed with a lease, and then made locally. Each step looks at the world
// first, so that after a crash the same steps finish it or give it up.
type Lander struct {
	Host
	Git Git
}

// Land moves the branch. It returns an *Obstacle, with nothing changed, if the branch or its
// worktree is no longer as the work found it, and ErrAsked if the push needs consent first.
func (l Lander) Land(ctx context.Context, id task.ID, landing task.Landing) error {
	s, err := l.View(id)
	if err != nil {
		return err
	}
	if err := MustBeMine(s); err != nil {
		return err
	}
	if landing.Kind == task.LandForward {
		if err := l.mustLoseNothing(ctx, s.Task(), landing); err != nil {
			return err
		}
	} else if err := l.Git.Keep(ctx, s.Task().Clone, backupRef(id, landing.From), landing.From); err != nil {
		return err
	}
	if err := l.Git.Keep(ctx, s.Task().Clone, Refs(id)+"result", landing.To); err != nil {
		return err
	}
	_, err = l.Change(id, func(step *lifecycle.Step) error {
		if other := step.Task().Landing; other != nil {
			return Obstaclef("the move of %s to %s has yet to finish", step.Task().Branch, other.To.Short())
		}
		step.SetLanding(&landing)
		return nil
	})
	if err != nil {
		return err
	}
	return l.finish(ctx, s, landing, earlierTry{})
}

// MustBeMine returns an *Obstacle for a pull request that is only watched.
func MustBeMine(s lifecycle.TaskView) error {
	if err := s.MustBeMine(); err != nil {
		return &Obstacle{Why: err.Error()}
	}
	return nil
}

func (l Lander) mustLoseNothing(ctx context.Context, t task.Task, landing task.Landing) error {
	for _, tip := range []task.SHA{landing.From, cmp.Or(landing.Lease, landing.From)} {
		if contained, err := l.Git.Contains(ctx, t.Clone, landing.To, tip); err != nil || !contained {
			return cmp.Or(err, Obstaclef("%s does not build on %s", landing.To.Short(), tip.Short()))
		}
	}
	return nil
}

// Unfinished reports whether a task has a landing that Resume could take further now.
func Unfinished(s lifecycle.TaskView) bool {
	question, _ := s.Question(task.TopicPush)
	return s.Task().Landing != nil && question.Consent != task.ConsentAsked && lifecycle.BackedOff(s.Task().Landing.Attempts, s.Task().Landing.RetryAt, s.Now)
}

// Resume finishes the task's landing, if it has one, or gives it up. Its errors are as Land's.
func (l Lander) Resume(ctx context.Context, id task.ID) error {
	s, err := l.View(id)
	if err != nil || s.Task().Landing == nil {
		return err
	}
	t, landing := s.Task(), *s.Task().Landing
	recovered, err := l.Git.RecoverMove(ctx, moveOf(t, landing))
	if err != nil {
		return l.postpone(t, landing, err)
	}
	err = l.finish(ctx, s, landing, earlierTry{resumed: true, halfMoved: recovered.Cut})
	if _, blocked := errors.AsType[*Obstacle](err); blocked && landing.Kind == task.LandForward && t.Open() && !PushDenied(s, landing.From) {
		err = cmp.Or(l.keepWork(ctx, t, landing), err)
	}
	if len(recovered.Edited) == 0 {
		return err
	}
	// It is an error, so that a draft stops for the user to look.
	doubt := fmt.Errorf("you changed %s while a move of %s was cut off; pablo has kept that, but check that no part of it is missing", ListPaths(recovered.Edited), t.Branch)
	_, err = l.Change(id, func(s *lifecycle.Step) error { s.Newsf("%s", doubt); return nil })
	return cmp.Or(err, doubt)
}

// keepWork puts an agent's commits on a branch, where their landing is given up and their run is no longer there to do that.
func (l Lander) keepWork(ctx context.Context, t task.Task, landing task.Landing) error {
	aside := task.Aside{Branch: task.Branch("pablo-work-" + landing.To.Short()), Why: fmt.Sprintf("%s could not take it", t.Branch)}
	branches, err := l.Git.Branches(ctx, t.Clone)
	if err == nil && branches[aside.Branch] != landing.To {
		err = l.Git.Keep(ctx, t.Clone, "refs/heads/"+string(aside.Branch), landing.To)
	}
	if err == nil {
		_, err = l.Change(t.ID, func(s *lifecycle.Step) error { s.SetAside(aside); return nil })
	}
	return err
}

// earlierTry says what came before a landing. halfMoved is set if that had begun to write the worktree's files.
type earlierTry struct{ resumed, halfMoved bool }

func moveOf(t task.Task, landing task.Landing) Move {
	return Move{
		Clone: t.Clone, Branch: t.Branch, From: landing.From, To: landing.To, Optional: landing.Lease != "", Since: landing.Since,
		Confined: landing.Confined, Onto: landing.ForkPoint.Commit,
	}
}

func (l Lander) finish(ctx context.Context, s lifecycle.TaskView, landing task.Landing, earlier earlierTry) error {
	t, move := s.Task(), moveOf(s.Task(), landing)
	move.AroundEdits = earlier.halfMoved
	if !t.Open() && !earlier.halfMoved {
		return l.abandon(t, landing, Obstaclef("the task was closed"))
	}
	if landing.Lease != "" && !landing.Pushed {
		if err := l.publish(ctx, s, landing, earlier.resumed); err != nil {
			return err
		}
		landing.Pushed = true
		_, err := l.Change(t.ID, func(s *lifecycle.Step) error {
			s.SetLanding(&landing)
			s.SeePush(landing.Lease, landing.To)
			return nil
		})
		if err != nil {
			return err
		}
	}
	err := l.Git.Move(ctx, move)
	obstacle, blocked := errors.AsType[*Obstacle](err)
	switch {
	case blocked && !landing.Pushed:
		return l.abandon(t, landing, obstacle)
	case err != nil && !blocked:
		return l.postpone(t, landing, err)
	}
	_, err = l.Change(t.ID, func(s *lifecycle.Step) error { conclude(s, landing, obstacle); return nil })
	return err
}

// publish returns nil once the remote has the result.
func (l Lander) publish(ctx context.Context, s lifecycle.TaskView, landing task.Landing, resumed bool) error {
	t := s.Task()
	if resumed {
		if settled, err := l.checkRemote(ctx, t, landing); settled {
			return err
		}
	}
	worktree, err := l.Git.CheckMove(ctx, moveOf(t, landing))
	err = cmp.Or(MustBeMine(s), err)
	if err != nil {
		return l.abandon(t, landing, err)
	}
	if err := l.mustNotRewriteShared(ctx, t, landing); err != nil {
		return err
	}
	if err := l.permit(t, landing); err != nil {
		return err
	}
	failure := l.push(ctx, t, worktree, landing)
	if failure == nil {
		return nil
	}
	// A push that reports a failure may still have gone through.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), remoteCheckTimeout)
	defer cancel()
	if settled, err := l.checkRemote(ctx, t, landing); settled {
		return err
	}
	return l.abandon(t, landing, failure)
}

func (l Lander) push(ctx context.Context, t task.Task, worktree string, landing task.Landing) error {
	if landing.Confined {
		return l.PublishConfined(ctx, t, worktree, landing)
	}
	return l.Git.Publish(ctx, cmp.Or(worktree, t.Clone), t.Remotes.Push, t.RemoteBranch(), landing.To, landing.Lease)
}

// mustNotRewriteShared gives up a push that would rewrite a shared branch. A rebase, which may have cost
// an agent's time, is put off while that cannot be told.
func (l Lander) mustNotRewriteShared(ctx context.Context, t task.Task, landing task.Landing) error {
	if landing.Kind == task.LandForward {
		return nil
	}
	err := l.MustNotBeShared(ctx, t, landing.To, landing.ForkPoint.Commit)
	switch _, shared := errors.AsType[*Obstacle](err); {
	case err == nil:
		return nil
	case shared, landing.Kind == task.LandUndo:
		return l.abandon(t, landing, err)
	}
	return l.postpone(t, landing, err)
}

// checkRemote asks the remote. Unless it still has the leased commit, that settles the push: as done, given up, or put off.
func (l Lander) checkRemote(ctx context.Context, t task.Task, landing task.Landing) (settled bool, _ error) {
	theirs, err := l.RemoteTip(ctx, t)
	switch {
	case err != nil:
		return true, l.postpone(t, landing, err)
	case theirs == landing.Lease:
		return false, nil
	case theirs == landing.To:
		return true, nil
	case theirs == "":
		return true, l.abandon(t, landing, Obstaclef("%s was deleted from %s meanwhile", t.RemoteBranch(), t.Remotes.Push.Name))
	}
	// Someone may have built on the result already. One that the lease holds as well proves nothing.
	builtOn, err := l.Git.Contains(ctx, t.Clone, theirs, landing.To)
	if err == nil && builtOn {
		var old bool
		old, err = l.Git.Contains(ctx, t.Clone, landing.Lease, landing.To)
		builtOn = !old
	}
	switch {
	case err != nil:
		return true, l.postpone(t, landing, err)
	case builtOn:
		return true, nil
	}
	return true, l.abandon(t, landing, Obstaclef("%s was pushed to %s meanwhile, and that push wins", theirs.Short(), t.RemoteBranch()))
}

// RemoteTip asks the remote where the task's branch is now. It is empty if the remote has no such branch.
func (l Lander) RemoteTip(ctx context.Context, t task.Task) (task.SHA, error) {
	if err := l.Git.Mirror(ctx, t.Clone, t.Remotes.Push, []task.Branch{t.RemoteBranch()}); err != nil {
		return "", err
	}
	tips, err := l.Git.Mirrored(ctx, t.Clone, t.Remotes.Push)
	return tips[t.RemoteBranch()], err
}

func (l Lander) permit(t task.Task, landing task.Landing) error {
	if landing.Cause.By == task.ByUser {
		return nil
	}
	var consent task.Consent
	_, err := l.Change(t.ID, func(s *lifecycle.Step) error {
		consent = s.Permit(s.Rules.Autonomy.Act, landing.Cause, task.Question{
			Topic: task.TopicPush, Evidence: task.Evidence(landing.From + ".." + landing.To),
			What: fmt.Sprintf("push %s to %s, having %s", landing.To.Short(), t.RemoteBranch(), landing.Did),
		})
		return nil
	})
	switch {
	case err != nil, consent == task.ConsentGiven:
		return err
	case consent == task.ConsentAsked:
		return ErrAsked
	}
	return l.abandon(t, landing, Obstaclef("the push was not allowed"))
}

// PushDenied reports whether the user has refused the push of work that began at a tip.
func PushDenied(s lifecycle.TaskView, tip task.SHA) bool {
	question, _ := s.Question(task.TopicPush)
	return question.Consent == task.ConsentDenied && strings.HasPrefix(string(question.Evidence), string(tip))
}

func (l Lander) abandon(t task.Task, landing task.Landing, why error) error {
	_, err := l.Change(t.ID, func(s *lifecycle.Step) error {
		s.SetLanding(nil)
		if !PushDenied(s.TaskView, landing.From) {
			s.Withdraw(task.TopicPush)
		}
		s.Notef("did not move %s to %s: %s", t.Branch, landing.To.Short(), l.Brief(why))
		return nil
	})
	return cmp.Or(err, why)
}

// postpone keeps the landing, visibly, for another try.
func (l Lander) postpone(t task.Task, landing task.Landing, why error) error {
	_, err := l.Change(t.ID, func(s *lifecycle.Step) error {
		landing.Attempts, landing.Error = landing.Attempts+1, l.Brief(why)
		landing.RetryAt = s.Now.Add(lifecycle.Backoff(landing.Attempts))
		s.SetLanding(&landing)
		return nil
	})
	return errors.Join(why, err)
}

// conclude records a landing. left is why the worktree could not follow a push, if it could not.
func conclude(s *lifecycle.Step, landing task.Landing, left *Obstacle) {
	did := landing.Did
	if landing.Pushed {
		did += " and pushed " + landing.To.Short()
	}
	if landing.Kind == task.LandRebase || landing.Kind == task.LandUndo {
		did += fmt.Sprintf(", keeping the old tip as %s", backupRef(s.Task().ID, landing.From))
	}
	s.Landed(landing, did)
	if left != nil {
		s.Newsf("left your own %s where it was: %s; `git pull --rebase` takes the push in", s.Task().Branch, left.Why)
	}
}
