package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"pablo/core/agent"
	"pablo/core/fault"
	"pablo/core/ledger"
	"pablo/core/lifecycle"
	"pablo/core/settings"
	"pablo/core/storage"
	"pablo/core/task"
	"pablo/core/workflow/gated"
)

const harnessNotice task.NoticeKey = "harness"

var errAgentsOff = errors.New(`agents are switched off by harness = "none"`)

// notInstalledError is no fault of any one task's.
type notInstalledError struct{ error }

// harnessFor finds how an agent runs, or says why it cannot.
func (o *operation) harnessFor(project settings.Project, name task.Agent) (agent.Harness, agent.Profile, error) {
	profile, known := project.Agents.Profiles[name]
	if !known {
		return nil, profile, fault.Usagef("there is no agent %q; the agents are %s", name, strings.Join(asStrings(agentNames(project)), ", "))
	}
	if err := agent.CheckStandsAlone(name, profile); err != nil {
		return nil, profile, fault.Usagef("%s", err)
	}
	harness, err := o.harness(profile)
	return harness, profile, err
}

func (o *operation) harness(profile agent.Profile) (agent.Harness, error) {
	harness, known := o.Harnesses[profile.Harness]
	if !known {
		return nil, errAgentsOff
	}
	if err := harness.Installed(profile); err != nil {
		return nil, notInstalledError{err}
	}
	return harness, nil
}

func agentNames(project settings.Project) []task.Agent {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(project.Agents.Profiles)), func(name task.Agent) bool {
		return agent.CheckStandsAlone(name, project.Agents.Profiles[name]) != nil || name == task.CommitWriter
	})
}

func (o *operation) allHarnessesInstalled() bool {
	for _, project := range o.settings.Projects {
		for _, profile := range project.Agents.Profiles {
			if _, err := o.harness(profile); err != nil && !errors.Is(err, errAgentsOff) {
				return false
			}
		}
	}
	return true
}

// launch queues a state's agent. The run is made in the transaction that ends the effect, so it is made once.
func (o *operation) launch(ctx context.Context, t task.Task, effect task.Effect) (effectResult, error) {
	name := task.Agent(effect.Arg)
	_, profile, err := o.harnessFor(o.project(t), name)
	// Whoever chose a harness expects its runs. Whoever has none at all is spared a list of failures.
	if missing, is := errors.AsType[notInstalledError](err); is && profile.Harness != agent.OpenCode {
		return effectResult{record: func(w storage.Writer, s *lifecycle.Step) error {
			return errors.Join(o.noticeMissing(w, missing), o.recordMissed(w, s.Task, name, missing))
		}}, nil
	}
	if result, settled, err := o.spareLaunch(ctx, t, name, err); settled {
		return result, err
	}
	return effectResult{unbegun: true, record: func(w storage.Writer, s *lifecycle.Step) error {
		s.NoteLaunch(name)
		_, err := o.queueRun(w, s, name, s.Task.Cause)
		return err
	}}, nil
}

// spareLaunch settles a launch that cannot or need not happen. err is why it cannot, if so.
func (o *operation) spareLaunch(ctx context.Context, t task.Task, name task.Agent, err error) (_ effectResult, settled bool, _ error) {
	if missing, is := errors.AsType[notInstalledError](err); is {
		return effectResult{record: func(w storage.Writer, _ *lifecycle.Step) error { return o.noticeMissing(w, missing) }}, true, nil
	}
	switch {
	case errors.Is(err, errAgentsOff):
		return effectResult{}, true, nil
	case err != nil:
		return effectResult{}, true, err
	case o.view(t).AlreadyLaunched(name):
		return noted("did not launch %s again for the same evidence", name), true, nil
	case (name == task.CIAnalyst || name == gated.Fix) && t.Cause.By == task.ByPoller && o.baseFailsAlike(ctx, t):
		return effectResult{record: func(_ storage.Writer, s *lifecycle.Step) error {
			s.Newsf("%s also failing on the base branch %s, so no %s was launched", lifecycle.NameChecks(s.Checks().Failed), t.Base, name)
			return nil
		}}, true, nil
	}
	return effectResult{}, false, nil
}

func (o *operation) noticeMissing(w storage.Writer, missing error) error {
	return editShared(w, func(shared *task.Shared) {
		o.notice(shared, harnessNotice, "no agent was launched: "+fault.Brief(missing))
	})
}

// recordMissed lists a run that could not begin. The task is not told, since the notice stands for its flag.
func (o *operation) recordMissed(w storage.Writer, t task.Task, name task.Agent, missing error) error {
	id, err := w.NextRunID()
	if err != nil {
		return err
	}
	run := task.Run{RunSummary: task.RunSummary{ID: id, Name: name}, Task: t.ID, Cause: t.Cause, Queued: o.now()}
	o.conclude(&run, task.RunFailed, missing.Error())
	return w.PutRun(run)
}

// baseFailsAlike is false when in doubt, since a needless diagnosis is better than a missing one.
func (o *operation) baseFailsAlike(ctx context.Context, t task.Task) bool {
	repo := t.Remotes.Upstream.Repo
	if o.unreachable[task.ForgeSource(repo.Host)] {
		return false
	}
	checks, err := o.Forge.BranchChecks(ctx, repo, t.Base)
	return err == nil && o.view(t).FailsAlike(checks)
}

func (o *operation) queueRun(w storage.Writer, s *lifecycle.Step, name task.Agent, cause task.Cause) (task.Run, error) {
	id, err := w.NextRunID()
	if err != nil {
		return task.Run{}, err
	}
	run := task.Run{RunSummary: task.RunSummary{ID: id, Name: name, Status: task.RunQueued}, Task: s.Task.ID, Cause: cause, Queued: s.Now}
	if s.Task.PR != nil {
		run.Head = s.Task.PR.Head
	}
	s.SeeRun(run.RunSummary)
	s.Didf(cause, "launched %s as run %d", name, id)
	return run, w.PutRun(run)
}

func (o *operation) queueSetup(w storage.Writer, s *lifecycle.Step) error {
	if o.project(s.Task).Setup == "" {
		return nil
	}
	_, err := o.queueRun(w, s, task.Setup, lifecycle.Command("the worktree is new"))
	return err
}

// LaunchAgent runs an agent, or the setup command, for a task.
func (e *Engine) LaunchAgent(ctx context.Context, id task.ID, name task.Agent) (task.RunID, ledger.Outcome, error) {
	var run task.Run
	outcome, err := e.command(id, func(o *operation, t task.Task) (task.Task, error) {
		if name != task.Setup || o.project(t).Setup == "" {
			if _, _, err := o.harnessFor(o.project(t), name); err != nil {
				return t, err
			}
		}
		if err := o.reap(ctx); err != nil {
			return t, err
		}
		t, err := o.changeWith(id, func(w storage.Writer, s *lifecycle.Step) error {
			active, err := w.ActiveRuns()
			if err := cmp.Or(err, s.MustBeOpen(), s.MayLaunch(name)); err != nil {
				return err
			}
			if i := slices.IndexFunc(active, func(r task.Run) bool { return r.Task == id && r.Name == name }); i >= 0 {
				return fmt.Errorf("%s is already %s for this task; see `pablo logs %d`", name, active[i].Status, active[i].ID)
			}
			run, err = o.queueRun(w, s, name, s.AskedFor())
			return err
		})
		if err != nil {
			return t, err
		}
		return t, o.dispatch(ctx)
	})
	return run.ID, outcome, err
}
