package rebase_test

import (
	"testing"
	"time"

	"pablo/core/task"
	"pablo/core/workflow/rebase"
)

func TestAFailedSyncRestsUntilItsRetryOrTheClockIsSetBack(t *testing.T) {
	t.Parallel()
	settings, began := rebase.Settings{Every: 12 * time.Hour}, time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)
	failed := settings.Begun(task.Source{}, began)
	for since, want := range map[time.Duration]bool{-time.Hour: true, 0: false, 9 * time.Minute: false, 10 * time.Minute: true} {
		if got := settings.Due(failed, began.Add(since)); got != want {
			t.Errorf("%s after it began, Due is %t", since, got)
		}
	}
}
