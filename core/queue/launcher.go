package queue

import (
	"fmt"

	"pablo/core/agent"
	"pablo/core/fault"
	"pablo/core/ledger"
	"pablo/core/lifecycle"
	"pablo/core/machine"
	"pablo/core/settings"
	"pablo/core/storage"
	"pablo/core/task"
)

// launcherFor keeps all but read-only agents away from session managers.
func (q *Queue) launcherFor(agents agent.Settings, name task.Agent) agent.Launcher {
	profile, isAgent := agents.Profiles[name]
	if !isAgent {
		profile = agents.Default
	}
	if _, manages := q.launchers[profile.Launcher].(machine.SessionManager); manages && (!isAgent || !profile.ReadOnly()) {
		return agent.Headless
	}
	return profile.Launcher
}

// fellBack says that a run is headless after all.
func (q *Queue) fellBack(run task.Run, launcher agent.Launcher, refusal error) error {
	_, err := q.ledger.ChangeWith(run.Task, func(tx *ledger.Tx, s *lifecycle.Step) error {
		run, err := storage.FindRun(tx, run.ID)
		if err != nil {
			return err
		}
		run.Fallback = fmt.Sprintf("fell back to headless, since the %s launcher failed: %s", launcher, fault.Brief(refusal))
		s.Newsf("run %d %s", run.ID, run.Fallback)
		return tx.PutRun(run)
	})
	return err
}

// Hosted gives an analyst's turn to the session manager that is configured, if one is.
func (q *Queue) Hosted(here agent.Harness, project settings.Project, run task.Run) agent.Harness {
	name := q.launcherFor(project.Agents, run.Name)
	manager, manages := q.launchers[name].(machine.SessionManager)
	if !manages {
		return here
	}
	there, hosts := manager.Host()
	if !hosts {
		return here
	}
	return agent.Hosted(there, here, func(refusal error) error { return q.fellBack(run, name, refusal) })
}
