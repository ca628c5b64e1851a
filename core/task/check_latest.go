package task

import "slices"

// LatestChecks leaves out the checks that no longer count: those of a run that a newer run of the same workflow
// and event has superseded, and those that a re-run has replaced. It may return its argument.
func LatestChecks(checks []Check) []Check {
	if fewAndDistinct(checks) {
		return checks
	}
	newestRun, sameName := map[trigger]CIRun{}, map[checkKey][]int{}
	for i := range checks {
		key := keyOf(&checks[i])
		newestRun[key.trigger] = max(newestRun[key.trigger], key.run)
		sameName[key] = append(sameName[key], i)
	}
	latest := make([]Check, 0, len(checks))
	for i := range checks {
		check := &checks[i]
		key := keyOf(check)
		replaced := slices.ContainsFunc(sameName[key], func(j int) bool { return replaces(&checks[j], check, j > i) })
		if key.run == newestRun[key.trigger] && !replaced {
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

// checkKey is what the re-runs of one check have in common.
type checkKey struct {
	trigger
	name, app string
	run       CIRun
	status    bool
}

func triggerOf(c *Check) trigger { return trigger{c.Workflow, c.WorkflowID, c.Event} }

func keyOf(c *Check) checkKey {
	return checkKey{triggerOf(c), c.Name, c.App, c.WorkflowRun, c.ID == 0}
}

// replaces reports whether later is a re-run of earlier. Both have the same key.
func replaces(later, earlier *Check, listedLater bool) bool {
	switch {
	case earlier.Current:
		return false
	case later.ID == earlier.ID: // a status has only its time
		return later.Started.After(earlier.Started) || later.Started.Equal(earlier.Started) && listedLater
	case later.ID < earlier.ID:
		return false
	case later.WorkflowRun == 0: // an app may leave its old check running for ever
		return true
	case later.State == earlier.State && later.Started.Equal(earlier.Started): // a re-run copies the jobs that it skips
		return true
	}
	// A workflow can have two jobs of one name. If they overlap in time, neither is a re-run.
	startedAfter := later.Started.After(earlier.Started) && !later.Started.Before(earlier.Ended)
	return !earlier.Running() && (later.Started.IsZero() || startedAfter)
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
