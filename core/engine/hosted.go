package engine

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"pablo/core/agent"
	"pablo/core/lifecycle"
	"pablo/core/task"
)

// SessionManager is a launcher that belongs to an app for agents' sessions. Writing agents never go to one.
type SessionManager interface {
	Launcher
	// Host is the harness through which the app runs a turn itself, if it does.
	Host() (agent.Harness, bool)
}

// ErrRefused is wrapped by the error of a session manager that has not begun a turn, so that it can be taken here.
var ErrRefused = errors.New("refused")

// launcherFor keeps all but read-only agents away from session managers.
func (o *operation) launcherFor(agents agent.Settings, name task.Agent) agent.Launcher {
	profile, isAgent := agents.Profiles[name]
	if !isAgent {
		profile = agents.Default
	}
	if _, manages := o.Launchers[profile.Launcher].(SessionManager); manages && (!isAgent || !profile.ReadOnly()) {
		return agent.Headless
	}
	return profile.Launcher
}

// fellBack says that a run is headless after all.
func (o *operation) fellBack(run task.Run, launcher agent.Launcher, refusal error) error {
	_, err := o.changeWith(run.Task, func(w Writer, s *lifecycle.Step) error {
		run, err := findRun(w, run.ID)
		if err != nil {
			return err
		}
		run.Fallback = fmt.Sprintf("fell back to headless, since the %s launcher failed: %s", launcher, brief(refusal))
		s.Tellf("run %d %s", run.ID, run.Fallback)
		return w.PutRun(run)
	})
	return err
}

// hosted gives an analyst's turn to the session manager that is configured, if one is.
func (o *operation) hosted(here agent.Harness, project Project, run task.Run) agent.Harness {
	name := o.launcherFor(project.Agents, run.Name)
	manager, manages := o.Launchers[name].(SessionManager)
	if !manages {
		return here
	}
	there, hosts := manager.Host()
	if !hosts {
		return here
	}
	return &hostedHarness{Harness: here, there: there, tell: func(refusal error) error { return o.fellBack(run, name, refusal) }}
}

type hostedHarness struct {
	agent.Harness
	there   agent.Harness
	tell    func(refusal error) error
	refused atomic.Bool
}

func (h *hostedHarness) Streams() bool {
	if h.refused.Load() {
		return h.Harness.Streams()
	}
	return h.there.Streams()
}

func (h *hostedHarness) Run(ctx context.Context, request agent.Request, emit func(agent.Event)) error {
	refusal := h.there.Installed(request.Profile)
	if refusal == nil {
		if refusal = h.there.Run(ctx, request, emit); !errors.Is(refusal, ErrRefused) {
			return refusal
		}
	}
	h.refused.Store(true)
	emit(agent.Logged{Line: fmt.Sprintf("falling back to headless: %s", refusal)})
	if err := h.tell(refusal); err != nil {
		return err
	}
	return h.Harness.Run(ctx, request, emit)
}
