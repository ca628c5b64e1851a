package setup_test

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"pablo/core/setup"
	"pablo/core/task"
)

func TestPropose(t *testing.T) {
	now := time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)
	old, recent := now.Add(-3*time.Hour), now.Add(-time.Minute)
	both := []task.Tracker{task.JiraTracker, task.LinearTracker}
	cases := map[string]struct {
		signs setup.Signs
		want  setup.Proposal
	}{
		"nothing to go by": {},
		"words with numbers are no keys": {
			signs: setup.Signs{Branches: []task.Branch{"release-1", "release-2", "CVE-2026-11", "react-19", "12-fix", "dependabot/npm/vite-5.1"}, Trackers: both},
		},
		"capitals suggest Jira, commonest key first": {
			signs: setup.Signs{Branches: []task.Branch{"API-7", "feat/SHOP-1-vat", "SHOP-22_csv"}, Trackers: both},
			want:  setup.Proposal{Tracker: task.JiraTracker, Keys: []string{"SHOP", "API"}},
		},
		"lower case suggests Linear": {
			signs: setup.Signs{Branches: []task.Branch{"dev/eng-1-vat", "dev/eng-2-csv"}, Trackers: both},
			want:  setup.Proposal{Tracker: task.LinearTracker, Keys: []string{"ENG"}},
		},
		"a tracker whose CLI is missing is not proposed": {
			signs: setup.Signs{Branches: []task.Branch{"SHOP-1"}},
			want:  setup.Proposal{Keys: []string{"SHOP"}},
		},
		"ignored env files, but no virtual environment": {
			signs: setup.Signs{Ignored: []string{".env", "node_modules/", "tools/.env/", "app/[id]/.env.local", ".environment"}},
			want:  setup.Proposal{Copy: []string{".env", `app/\[id]/.env.local`}},
		},
		".worktreeinclude has the last word": {
			signs: setup.Signs{Ignored: []string{".env"}, Included: []string{"certs/"}},
			want:  setup.Proposal{Copy: []string{"certs"}},
		},
		"one installer for each language": {
			signs: setup.Signs{Files: []string{"package.json", "package-lock.json", "go.mod"}},
			want:  setup.Proposal{Setup: "npm ci && go mod download"},
		},
		"checks that never finish": {
			signs: setup.Signs{Checks: []task.Check{
				{Name: "approve-deploy", State: "PENDING", Started: old},
				{Name: "just begun", State: task.CheckQueued, Started: recent},
				{Name: "e2e", State: task.CheckInProgress, Started: old}, {Name: "e2e", State: task.CheckSuccess, Started: old},
				{Name: "test", State: task.CheckQueued, Started: old}, {Name: "unit tests", State: task.CheckFailure, Started: old},
			}},
			want: setup.Proposal{IgnoreChecks: []string{"approve-deploy"}},
		},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			c.signs.Forge = "gitea"
			if c.want.Tracker == "" {
				c.want.Tracker = "gitea"
			}
			if diff := cmp.Diff(c.want, setup.Propose(c.signs, 2*time.Hour, now), cmpopts.EquateEmpty()); diff != "" {
				t.Error(diff)
			}
		})
	}
}
