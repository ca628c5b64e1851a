package queue

import (
	"errors"
	"strings"

	"pablo/core/agent"
	"pablo/core/fault"
	"pablo/core/ledger"
	"pablo/core/settings"
	"pablo/core/task"
	"pablo/core/text"
)

const harnessNotice task.NoticeKey = "harness"

// ErrAgentsOff is for an agent that has no harness.
var ErrAgentsOff = errors.New(`agents are switched off by harness = "none"`)

// NotInstalledError is no fault of any one task's.
type NotInstalledError struct{ error }

// HarnessFor finds how an agent runs, or says why it cannot.
func (q *Queue) HarnessFor(project settings.Project, name task.Agent) (agent.Harness, agent.Profile, error) {
	profile, known := project.Agents.Profiles[name]
	if !known {
		return nil, profile, fault.Usagef("there is no agent %q; the agents are %s", name, strings.Join(text.Strings(project.AgentNames()), ", "))
	}
	if err := agent.CheckStandsAlone(name, profile); err != nil {
		return nil, profile, fault.Usagef("%s", err)
	}
	harness, err := q.Harness(profile)
	return harness, profile, err
}

// Harness finds the harness of a profile, or says why it cannot run.
func (q *Queue) Harness(profile agent.Profile) (agent.Harness, error) {
	harness, known := q.harnesses[profile.Harness]
	if !known {
		return nil, ErrAgentsOff
	}
	if err := harness.Installed(profile); err != nil {
		return nil, NotInstalledError{err}
	}
	return harness, nil
}

func (q *Queue) allHarnessesInstalled() bool {
	for _, project := range q.ledger.Settings.Projects {
		for _, profile := range project.Agents.Profiles {
			if _, err := q.Harness(profile); err != nil && !errors.Is(err, ErrAgentsOff) {
				return false
			}
		}
	}
	return true
}

// NoticeMissing says once, for all tasks, that a harness is not installed.
func (q *Queue) NoticeMissing(tx *ledger.Tx, missing error) error {
	return tx.EditShared(func(shared *task.Shared) {
		q.ledger.Notice(shared, harnessNotice, "no agent was launched: "+fault.Brief(missing))
	})
}

// ClearHarnessNotice takes back the notice of a missing harness once all are installed.
func (q *Queue) ClearHarnessNotice(shared *task.Shared) {
	if _, said := shared.Notices[harnessNotice]; said && q.allHarnessesInstalled() {
		delete(shared.Notices, harnessNotice)
	}
}

// HarnessNamed finds a harness, installed or not.
func (q *Queue) HarnessNamed(name task.Harness) (agent.Harness, bool) {
	harness, known := q.harnesses[name]
	return harness, known
}
