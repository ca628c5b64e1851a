package task

import "time"

// Duration is how long the run has been going, or went. It stands still while the run is held.
func (r Run) Duration(now time.Time) time.Duration {
	switch {
	case r.Started.IsZero():
		return 0
	case !r.Ended.IsZero():
		return r.Ended.Sub(r.Started)
	case r.Status == RunRunning:
		return now.Sub(r.Started)
	}
	var worked time.Duration
	for _, phase := range r.Phases {
		worked = max(worked, phase.Started.Sub(r.Started), phase.Ended.Sub(r.Started))
		for _, attempt := range phase.Attempts {
			worked = max(worked, attempt.Ended.Sub(r.Started))
		}
	}
	return worked
}
