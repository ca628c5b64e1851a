package naming

import (
	"os/exec"
	"strings"
	"testing"

	"pablo/core/task"
)

func TestBranchFor(t *testing.T) {
	t.Parallel()
	const usual = "{key}-{slug}"
	for _, test := range []struct {
		pattern string
		key     task.IssueKey
		title   string
		want    task.Branch
	}{
		{usual, "#12", "Show the total, don't round it!", "12-show-the-total-dont-round-it"},
		{usual, "WEB-7", "Größe für Ærø, ＡＢＣ", "WEB-7-grosse-fur-aero-abc"},
		{usual, "", "Tidy up", "tidy-up"},
		{usual, "WEB-7", "合計を表示 🎉", "WEB-7"},
		{usual, "#12", "🎉", "task-12"},
		{usual, "", "🎉", "task"},
		{usual, "", "404", "task-404"},
		{usual, "", "HEAD", "task-head"},
		{usual, "", strings.Repeat("a1", 20), task.Branch("task-" + strings.Repeat("a1", 20))},
		{usual, "", strings.Repeat("panic in ", 50), "panic-in-panic-in-panic-in-panic-in"},
		{"dev/{slug}", "#12", "🎉", "dev/task"},
		{"dev/{key}/{slug}", "", "Tidy up", "dev/tidy-up"},
		{"dev-{key}-{slug}", "", "Tidy up", "dev-tidy-up"},
		{"{key}.{slug}", "#12", "Lock", "12-lock"},
		{"{key}", "", "Tidy up", "task"},
	} {
		if got := Branch(test.pattern, test.key, test.title); got != test.want {
			t.Errorf("%+v: got %s", test, got)
		}
	}
}

func TestAnyTitleGivesAValidShortUnusedBranch(t *testing.T) {
	t.Parallel()
	titles := []string{
		"", "lock", "HEAD", "@", "--force", "../..", "a..b ~^:?*[\\ @{1} x.lock.", "$(id) `id` 'a' \"b\"", "\x00\x1b[0m\xff\n", "{key}/{slug}",
		"合計", "🎉", strings.Repeat("z", 5000), strings.Repeat("at main.run(main.go:12)\n", 300),
	}
	taken := Taken{"dev": "branch dev", "task/old": "branch task/old"}
	for _, pattern := range []string{"{key}-{slug}", "dev/{key}/{slug}", "a.{key}.{slug}"} {
		for _, key := range []task.IssueKey{"", "#12"} {
			for _, title := range titles {
				name := taken.Unused(Branch(pattern, key, title))
				check := exec.Command("git", "check-ref-format", "--branch", string(name))
				check.Dir = t.TempDir()
				out, err := check.CombinedOutput()
				if _, blocked := taken.Obstacle(name); err != nil || blocked || len(name) > 60 {
					t.Errorf("%s, %q, %.40q: got %q (blocked: %t), and git says %s", pattern, key, title, name, blocked, out)
				}
				taken[name] = "an earlier case"
			}
		}
	}
}

func TestANameInUseIsNamedAndAvoided(t *testing.T) {
	t.Parallel()
	taken := Taken{"Fix": "Fix", "fix-2": "fix-2", "docs/b": "docs/b", "docs/a": "docs/a"}
	for _, test := range []struct {
		wanted, unused task.Branch
		obstacle       string
	}{
		{"fixes", "fixes", ""},
		{"docs/c", "docs/c", ""},
		{"fix", "fix-3", "Fix exists"},
		{"docs", "docs-2", "docs/a is in the way"},
		{"fix/2", "fix-2-2", "Fix is in the way"},
	} {
		obstacle, blocked := taken.Obstacle(test.wanted)
		if got := taken.Unused(test.wanted); got != test.unused || blocked != (test.obstacle != "") || !strings.HasPrefix(obstacle, test.obstacle) {
			t.Errorf("%s: got %s and %q", test.wanted, got, obstacle)
		}
	}
}
