package effect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pablo/core/fault"
	"pablo/core/forge"
	"pablo/core/ledger"
	"pablo/core/lifecycle"
	"pablo/core/task"
)

// RerunNow runs a pull request's failed checks again because the user has asked.
func (e *Runner) RerunNow(ctx context.Context, t task.Task, pull task.PullRequest) (task.Task, error) {
	checks, whyNot := rerunnable(e.ledger.Project(t).Rules.CI, pull)
	if whyNot != "" {
		return t, errors.New(whyNot)
	}
	done, failure := e.rerun(ctx, t.Project, pull, checks)
	if done.String() == "" {
		return t, failure
	}
	t, err := e.ledger.Apply(t.ID, func(s *lifecycle.Step) {
		done.record(s)
		s.Notef("%s, as you asked", done)
	})
	return t, errors.Join(failure, err)
}

// rerunOnce keeps a check that fails for good from being re-run for ever.
func (e *Runner) rerunOnce(ctx context.Context, t task.Task, effect task.Effect) (result, error) {
	key := e.ledger.View(t).OnceKey(effect.Action)
	if !t.HasOpenPR() || e.ledger.View(t).AlreadyLaunched(key) {
		return result{}, nil
	}
	pull, err := e.observer.FetchPull(ctx, t.Project, t.PR.Ref)
	if err != nil {
		return result{}, err
	}
	checks, whyNot := rerunnable(e.ledger.Project(t).Rules.CI, pull)
	if whyNot != "" {
		return noted("re-ran nothing: %s", whyNot), nil
	}
	done, err := e.rerun(ctx, t.Project, pull, checks)
	if _, declared := errors.AsType[*forge.CannotError](err); declared && done.String() == "" {
		return noted("re-ran nothing: %s", fault.Brief(err)), nil
	}
	return result{did: done.String(), record: func(_ *ledger.Tx, s *lifecycle.Step) error {
		done.record(s)
		s.NoteLaunch(key)
		return nil
	}}, err
}

// rerunWaiting looks at the checks again, since an earlier try may have started them and died.
func (e *Runner) rerunWaiting(ctx context.Context, t task.Task) (result, error) {
	if !t.HasOpenPR() {
		return result{}, nil
	}
	pull, err := e.observer.FetchPull(ctx, t.Project, t.PR.Ref)
	if err != nil {
		return result{}, err
	}
	t.PR = &pull
	due := e.ledger.View(t).DueReruns()
	done, err := e.rerun(ctx, t.Project, pull, due)
	if _, declared := errors.AsType[*forge.CannotError](err); declared {
		return result{record: func(_ *ledger.Tx, s *lifecycle.Step) error {
			s.Reran(due)
			s.Newsf("could not re-run %s: %s", lifecycle.NameChecks(due), fault.Brief(err))
			return nil
		}}, nil
	}
	return result{record: func(_ *ledger.Tx, s *lifecycle.Step) error {
		done.record(s)
		if len(done.started) > 0 {
			s.Newsf("re-ran %s on %s, now that its %s has ended", lifecycle.NameChecks(done.started), pull.Head.Short(), pull.Ref.Words().Run)
		}
		return nil
	}}, err
}

func rerunnable(rules lifecycle.CIRules, pull task.PullRequest) (_ []task.Check, whyNot string) {
	broken := rules.Sort(pull.Checks).Broken()
	if len(broken) == 0 {
		return nil, fmt.Sprintf("no check has failed on %s", pull.Head.Short())
	}
	checks := slices.DeleteFunc(slices.Clone(broken), func(c task.Check) bool { return c.WorkflowRun == 0 })
	if len(checks) == 0 {
		return nil, fmt.Sprintf("the forge cannot re-run %s; do it at %s", lifecycle.NameChecks(broken), cmp.Or(broken[0].URL, "the service that reported it, or push again"))
	}
	return checks, ""
}

// reruns is what came of asking for checks to be run again.
type reruns struct {
	head             task.SHA
	started, waiting []task.Check
}

func (r reruns) String() string {
	var parts []string
	if len(r.started) > 0 {
		parts = append(parts, fmt.Sprintf("re-ran %s on %s", lifecycle.NameChecks(r.started), r.head.Short()))
	}
	if len(r.waiting) > 0 {
		parts = append(parts, fmt.Sprintf("will re-run %s on %s once its workflow run has ended", lifecycle.NameChecks(r.waiting), r.head.Short()))
	}
	return strings.Join(parts, ", and ")
}

func (r reruns) record(s *lifecycle.Step) {
	s.Reran(r.started)
	if len(r.waiting) > 0 {
		s.RerunLater(r.waiting)
	}
}

// rerun asks once for each workflow run.
func (e *Runner) rerun(ctx context.Context, project task.Project, pull task.PullRequest, checks []task.Check) (reruns, error) {
	done, answers := reruns{head: pull.Head}, map[int64]error{}
	var failures []error
	for _, check := range checks {
		answer, asked := answers[check.WorkflowRun]
		switch {
		case asked:
		case lifecycle.StillRunning(check, pull.Checks):
			answer = forge.ErrStillRunning
		default:
			answer = e.forge(project, pull.Ref.Repo.Host).Rerun(ctx, pull.Ref.Repo, check.WorkflowRun)
		}
		answers[check.WorkflowRun] = answer
		switch _, declared := errors.AsType[*forge.CannotError](answer); {
		case answer == nil:
			done.started = append(done.started, check)
		case errors.Is(answer, forge.ErrStillRunning) && check.ID != 0:
			done.waiting = append(done.waiting, check)
		case declared && !asked:
			failures = append(failures, fmt.Errorf("%w; do it at %s", answer, check.URL))
		case !asked:
			failures = append(failures, answer)
		}
	}
	return done, errors.Join(failures...)
}
