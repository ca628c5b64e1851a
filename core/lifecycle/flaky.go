package lifecycle

import (
	"slices"

	"pablo/core/lists"
	"pablo/core/task"
)

const (
	// commitsKept is how far back flakiness is counted, and checksKept for how many of a project's checks.
	commitsKept = 20
	checksKept  = 500
)

// CheckOutcome is how a check has ended on a commit. With both set, it has failed and then passed.
type CheckOutcome struct {
	Check, Commit  string
	Failed, Passed bool
}

// historyName keeps the event, since a job may well pass on a push and fail on the pull request's merge commit.
func historyName(check task.Check) string {
	return check.Workflow + "/" + check.Name + "/" + check.Event
}

// outcomesOf judges each check by its latest runs, so that two jobs of one name do not pass for a re-run.
func outcomesOf(pr *task.PullRequest) map[string]CheckOutcome {
	if pr == nil {
		return nil
	}
	outcomes, passing := map[string]CheckOutcome{}, map[string]bool{}
	for _, check := range task.LatestChecks(pr.Checks) {
		name := historyName(check)
		soFar, seen := passing[name]
		passing[name] = (soFar || !seen) && check.State == task.CheckSuccess
	}
	for _, check := range pr.Checks {
		name := historyName(check)
		failed := check.State.Verdict() == task.Red && check.State != task.CheckActionRequired
		if failed || passing[name] {
			outcomes[name] = CheckOutcome{Check: name, Commit: pr.Head.Short(), Failed: failed || outcomes[name].Failed, Passed: passing[name]}
		}
	}
	return outcomes
}

// noteOutcomes lists the checks that have ended since the pull request was last stored.
func (s *Step) noteOutcomes(known, pr *task.PullRequest) {
	if known != nil && known.Head == pr.Head && slices.Equal(known.Checks, pr.Checks) {
		return
	}
	before, now := outcomesOf(known), outcomesOf(pr)
	for _, check := range pr.Checks {
		name := historyName(check)
		if outcome, ended := now[name]; ended && outcome != before[name] {
			s.Outcomes = append(s.Outcomes, outcome)
			delete(now, name)
		}
	}
}

// WithOutcomes adds to a project's history, which it takes over.
func WithOutcomes(history task.CheckHistory, outcomes []CheckOutcome) task.CheckHistory {
	for _, outcome := range outcomes {
		record, commit := task.CheckRecord{Check: outcome.Check}, []string{outcome.Commit}
		if i := slices.IndexFunc(history, func(r task.CheckRecord) bool { return r.Check == outcome.Check }); i >= 0 {
			record = history[i]
			history = slices.Delete(history, i, i+1)
		}
		record.Commits = lists.Union(record.Commits, commit...)
		record.Commits = record.Commits[max(0, len(record.Commits)-commitsKept):]
		if outcome.Failed {
			record.Failed = lists.Union(record.Failed, commit...)
		}
		if outcome.Passed && slices.Contains(record.Failed, outcome.Commit) {
			record.Flaked = lists.Union(record.Flaked, commit...)
		}
		kept := func(commit string) bool { return slices.Contains(record.Commits, commit) }
		record.Failed, record.Flaked = lists.Filter(record.Failed, kept), lists.Filter(record.Flaked, kept)
		history = append(history, record)
	}
	return history[max(0, len(history)-checksKept):]
}

// FlakinessIn is zero for a check that has never failed and then passed on one commit.
func FlakinessIn(history task.CheckHistory, check task.Check) task.Flakiness {
	for _, record := range history {
		if record.Check == historyName(check) && len(record.Flaked) > 0 {
			return task.Flakiness{Times: len(record.Flaked), Of: len(record.Commits)}
		}
	}
	return task.Flakiness{}
}
