package board

import (
	"slices"
	"strings"

	"pablo/core/lifecycle"
)

// FailedChecks lists the checks that fail, with what pablo has found out about each.
func (c Card) FailedChecks() []lifecycle.FailedCheck { return c.Checks.WithFailures(c.Task) }

// FailuresByCause groups the failed checks about which there is the same to say. It leaves out those about which there is nothing.
func (c Card) FailuresByCause() (groups [][]lifecycle.FailedCheck) {
	said := func(f lifecycle.FailedCheck) string {
		return f.Failure.Cause + f.Failure.Error + strings.Join(f.Remarks(c.Base), "")
	}
	for _, failed := range c.FailedChecks() {
		switch i := slices.IndexFunc(groups, func(group []lifecycle.FailedCheck) bool { return said(group[0]) == said(failed) }); {
		case said(failed) == "":
		case i < 0:
			groups = append(groups, []lifecycle.FailedCheck{failed})
		default:
			groups[i] = append(groups[i], failed)
		}
	}
	return groups
}

// FailureLine is the first failed check's cause on one line, after whatever says that the branch may not be to blame.
func (c Card) FailureLine() string {
	for _, failed := range c.FailedChecks() {
		if parts := append(failed.Remarks(c.Base), strings.Split(failed.Failure.Cause, "\n")...); parts[0] != "" {
			return strings.TrimSuffix(strings.Join(parts, " · "), " · ")
		}
	}
	return ""
}

// onlyFlakes reports whether each failed check is flaky, and one that the forge can run again.
func (c Card) onlyFlakes() bool {
	failed := c.FailedChecks()
	return len(failed) > 0 && !slices.ContainsFunc(failed, func(f lifecycle.FailedCheck) bool { return f.Failure.Flakes.Times == 0 || f.WorkflowRun == 0 })
}
