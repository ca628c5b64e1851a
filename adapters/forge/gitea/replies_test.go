package gitea

import (
	"os"
	"path/filepath"
	"testing"

	"pablo/adapters/contract"
	"pablo/core/forge"
	"pablo/core/tracker"
)

func FuzzReplies(f *testing.F) {
	const (
		at     = `"2026-01-02T03:04:05Z"`
		other  = `{"id":2,"login":"ann"}`
		repo   = `{"id":1,"full_name":"acme/shop","default_branch":"main","open_pr_counter":1}`
		common = `"title":"Mend it","body":"Closes #3","state":"open","labels":[{"id":1,"name":"bug"}],"created_at":` + at + `,"updated_at":` + at
		node   = `{"id":70,"number":7,"html_url":"https://git.example.com/acme/shop/pulls/7",` + common + `,"user":{"id":1,"login":"dev"},"draft":false,"mergeable":true,"merged":false,
"head":{"label":"work","sha":"a1","repo":` + repo + `},"base":{"label":"main","sha":"b2","repo":` + repo + `},"merge_base":"b2"}`
		said   = `{"id":41,"type":"comment","user":` + other + `,"body":"Hello","created_at":` + at + `}`
		script = `#!/bin/sh
for path; do :; done
printf 'HTTP/1.1 200 OK\nX-Total-Count: 1\n\n' >&2
case "${path#repos/acme/shop}" in
user) printf %s '{"id":1,"login":"dev"}' ;;
settings/api) printf %s '{"max_response_items":50}' ;;
version) printf %s '{"version":"1.25.5"}' ;;
/pulls/7) printf %s '` + node + `' ;;
/pulls\?*) printf %s '[` + node + `]' ;;
/pulls/7/reviews\?*) printf %s '[{"id":5,"user":` + other + `,"state":"REQUEST_CHANGES","body":"No","commit_id":"a1","official":true,"stale":false,"dismissed":false,"comments_count":1,"submitted_at":` + at + `},
{"id":6,"user":` + other + `,"state":"COMMENT","body":"So","commit_id":"a1","submitted_at":` + at + `}]' ;;
*/comments) printf %s '[{"id":31,"user":` + other + `,"resolver":null,"body":"Why?","path":"a.go","commit_id":"a1","position":2,"original_position":0,"diff_hunk":"@@ -1 +1,2 @@\n a\n+b","created_at":` + at + `}]' ;;
*/timeline*) printf %s '[` + said + `,{"id":42,"type":"label","body":"1","label":{"name":"bug"},"created_at":` + at + `},
{"id":43,"type":"review","review_id":5,"created_at":` + at + `},{"id":44,"type":"change_title","old_title":"WIP: Mend it","new_title":"Mend it","created_at":` + at + `}]' ;;
/commits/*) printf %s '{"statuses":[{"id":1,"context":"CI / unit (push)","status":"failure","description":"Failing","target_url":"/acme/shop/actions/runs/4/jobs/0","created_at":` + at + `}]}' ;;
/branches/*) printf %s '{"commit":{"id":"b2"},"protected":true,"required_approvals":1,"enable_status_check":true,"status_check_contexts":["CI / *","lint"],"effective_branch_protection_name":"main"}' ;;
/branch_protections/*) printf %s '{"block_on_outdated_branch":true,"block_on_rejected_reviews":true}' ;;
/issues/3) printf %s '{"id":30,"number":3,"html_url":"https://git.example.com/acme/shop/issues/3",` + common + `,"repository":` + repo + `,"pull_request":null}' ;;
*) printf '[]' ;;
esac
`
	)
	home := f.TempDir()
	options := Options{
		Program: filepath.Join(home, "tea"),
		Env:     []string{"HOME=" + home, "XDG_CONFIG_HOME=", urlVariable + "=https://" + string(host), tokenVariable + "=made-up"},
	}
	if err := os.WriteFile(options.Program, []byte(script), 0o755); err != nil {
		f.Fatal(err)
	}
	contract.FuzzReplies(f, contract.Reading{
		Open: func() (forge.Forge, tracker.Tracker) { return NewForge(options), NewIssues(options) },
		Pull: pull.Ref, Issue: issueRef(shop, 3),
	})
}
