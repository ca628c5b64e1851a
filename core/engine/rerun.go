package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pablo/core/forge"
	"pablo/core/ledger"
	"pablo/core/lifecycle"
	"pablo/core/storage"
	"pablo/core/task"
)

// Rerun runs the failed and cancelled checks again. Those of a workflow run that is still going wait for its end.
func (e *Engine) Rerun(ctx context.Context, id task.ID) (ledger.Outcome, error) {
	return e.command(id, func(o *operation, t task.Task) (task.Task, error) {
		t, pull, err := o.catchUp(ctx, t)
		if err := cmp.Or(err, o.view(t).MustHavePull()); err != nil {
			return t, err
		}
		checks, whyNot := rerunnable(o.project(t).Rules.CI, pull)
		if whyNot != "" {
			return t, errors.New(whyNot)
		}
		done, failure := o.rerun(ctx, pull, checks)
		if done.String() == "" {
			return t, failure
		}
		t, err = o.change(id, func(s *lifecycle.Step) error {
			done.record(s)
			s.Notef("%s, as you asked", done)
			return nil
		})
		return t, errors.Join(failure, err)
	})
}

// rerunOnce keeps a check that fails for good from being re-run for ever.
func (o *operation) rerunOnce(ctx context.Context, t task.Task, effect task.Effect) (effectResult, error) {
	key := o.view(t).OnceKey(effect.Action)
	if !t.HasOpenPR() || o.view(t).AlreadyLaunched(key) {
		return effectResult{}, nil
	}
	pull, err := o.fetchPull(ctx, t.PR.Ref)
	if err != nil {
		return effectResult{}, err
	}
	checks, whyNot := rerunnable(o.project(t).Rules.CI, pull)
	if whyNot != "" {
		return noted("re-ran nothing: %s", whyNot), nil
	}
	done, err := o.rerun(ctx, pull, checks)
	return effectResult{did: done.String(), record: func(_ storage.Writer, s *lifecycle.Step) error {
		done.record(s)
		s.NoteLaunch(key)
		return nil
	}}, err
}

// rerunWaiting looks at the checks again, since an earlier try may have started them and died.
func (o *operation) rerunWaiting(ctx context.Context, t task.Task) (effectResult, error) {
	if !t.HasOpenPR() {
		return effectResult{}, nil
	}
	pull, err := o.fetchPull(ctx, t.PR.Ref)
	if err != nil {
		return effectResult{}, err
	}
	t.PR = &pull
	done, err := o.rerun(ctx, pull, o.view(t).DueReruns())
	return effectResult{record: func(_ storage.Writer, s *lifecycle.Step) error {
		done.record(s)
		if len(done.started) > 0 {
			s.Newsf("re-ran %s on %s, now that its workflow run has ended", lifecycle.NameChecks(done.started), pull.Head.Short())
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
		return nil, fmt.Sprintf("the forge cannot re-run %s; do it at %s", lifecycle.NameChecks(broken), broken[0].URL)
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
func (o *operation) rerun(ctx context.Context, pull task.PullRequest, checks []task.Check) (reruns, error) {
	done, answers := reruns{head: pull.Head}, map[int64]error{}
	var failures []error
	for _, check := range checks {
		answer, asked := answers[check.WorkflowRun]
		switch {
		case asked:
		case lifecycle.StillRunning(check, pull.Checks):
			answer = forge.ErrStillRunning
		default:
			answer = o.Forge.Rerun(ctx, pull.Ref.Repo, check.WorkflowRun)
		}
		answers[check.WorkflowRun] = answer
		switch {
		case answer == nil:
			done.started = append(done.started, check)
		case errors.Is(answer, forge.ErrStillRunning) && check.ID != 0:
			done.waiting = append(done.waiting, check)
		case !asked:
			failures = append(failures, answer)
		}
	}
	return done, errors.Join(failures...)
}
