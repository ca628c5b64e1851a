package engine

import (
	"fmt"

	"pablo/core/agent"
	"pablo/core/fault"
	"pablo/core/lifecycle"
	"pablo/core/machine"
	"pablo/core/settings"
	"pablo/core/storage"
	"pablo/core/task"
)

// launcherFor keeps all but read-only agents away from session managers.
func (o *operation) launcherFor(agents agent.Settings, name task.Agent) agent.Launcher {
	profile, isAgent := agents.Profiles[name]
	if !isAgent {
		profile = agents.Default
	}
	if _, manages := o.Launchers[profile.Launcher].(machine.SessionManager); manages && (!isAgent || !profile.ReadOnly()) {
		return agent.Headless
	}
	return profile.Launcher
}

// fellBack says that a run is headless after all.
func (o *operation) fellBack(run task.Run, launcher agent.Launcher, refusal error) error {
	_, err := o.changeWith(run.Task, func(w storage.Writer, s *lifecycle.Step) error {
		run, err := storage.FindRun(w, run.ID)
		if err != nil {
			return err
		}
		run.Fallback = fmt.Sprintf("fell back to headless, since the %s launcher failed: %s", launcher, fault.Brief(refusal))
		s.Newsf("run %d %s", run.ID, run.Fallback)
		return w.PutRun(run)
	})
	return err
}

// hosted gives an analyst's turn to the session manager that is configured, if one is.
func (o *operation) hosted(here agent.Harness, project settings.Project, run task.Run) agent.Harness {
	name := o.launcherFor(project.Agents, run.Name)
	manager, manages := o.Launchers[name].(machine.SessionManager)
	if !manages {
		return here
	}
	there, hosts := manager.Host()
	if !hosts {
		return here
	}
	return agent.Hosted(there, here, func(refusal error) error { return o.fellBack(run, name, refusal) })
}
