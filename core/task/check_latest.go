package task

import "slices"

// LatestChecks leaves out what says nothing about a commit any more: the runs that a newer one of the same
// workflow and event has superseded, and the checks that a re-run has replaced. With nothing to leave out,
// it returns its argument.
func LatestChecks(checks []Check) []Check {
	if fewAndDistinct(checks) {
		return checks
	}
	newestRun, namesakes := map[trigger]int64{}, map[identity][]int{}
	for i := range checks {
		id := identify(&checks[i])
		newestRun[id.trigger], namesakes[id] = max(newestRun[id.trigger], checks[i].WorkflowRun), append(namesakes[id], i)
	}
	latest := make([]Check, 0, len(checks))
	for i := range checks {
		check := &checks[i]
		id := identify(check)
		replaced := slices.ContainsFunc(namesakes[id], func(j int) bool { return replaces(&checks[j], check, j > i) })
		if check.WorkflowRun == newestRun[id.trigger] && !replaced {
			latest = append(latest, *check)
		}
	}
	return latest
}

// trigger is what the runs of one workflow on one event have in common.
type trigger struct {
	workflow   string
	workflowID int64
	event      string
}

// identity is what the re-runs of one check have in common.
type identity struct {
	trigger
	name, app string
	run       int64
	status    bool
}

func triggerOf(c *Check) trigger { return trigger{c.Workflow, c.WorkflowID, c.Event} }

func identify(c *Check) identity {
	return identity{triggerOf(c), c.Name, c.App, c.WorkflowRun, c.ID == 0}
}

// replaces compares two checks of one identity.
func replaces(later, earlier *Check, listedLater bool) bool {
	switch {
	case later.ID == earlier.ID: // a status has only its time
		return later.Started.After(earlier.Started) || later.Started.Equal(earlier.Started) && listedLater
	case later.ID < earlier.ID:
		return false
	case later.WorkflowRun == 0: // an app may leave its old check running for ever
		return true
	}
	// A workflow can have two jobs of one name. Only a re-run begins after the other has ended.
	copied := later.State == earlier.State && later.Started.Equal(earlier.Started)
	return copied || !earlier.Running() && (later.Started.IsZero() || later.Started.After(earlier.Started) && !later.Started.Before(earlier.Ended))
}

// fewAndDistinct finds the usual case without a map, since every view asks for every task.
func fewAndDistinct(checks []Check) bool {
	const few = 32
	if len(checks) > few {
		return false
	}
	for i := range checks {
		for j := range i {
			a, b := &checks[i], &checks[j]
			if (a.Name == b.Name || a.WorkflowRun != b.WorkflowRun) && triggerOf(a) == triggerOf(b) {
				return false
			}
		}
	}
	return true
}
