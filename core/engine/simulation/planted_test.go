//go:build realtools

package simulation

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// bug is one substitution in the sources under core, and the promise that it breaks.
type bug struct {
	name, file, right, wrong string
	breaks                   promise
}

var bugs = []bug{
	{
		"a check that flaps launches its agent again", "lifecycle/runs.go",
		"t.Launched[name] = union(t.Launched[name], t.Cause.Evidence)", "", actsOnce,
	},
	{
		"parking drops the effects that have yet to run", "lifecycle/commands.go",
		"Cause: t.Cause, Effects: t.Effects}", "Cause: t.Cause}", losesNoEffect,
	},
	{
		"marking ready does not look at CI again", "lifecycle/effects.go",
		" || t.PR.Draft && t.Cause.Green && s.verdict() != task.Green", "", readyOnGreen,
	},
	{
		"clean-up takes every commit for merged", "engine/effect_cleanup.go",
		"append(safe, merged.Head)", "append(safe, head)", keepsWork,
	},
	{
		"a poll that got no answer goes on with what is stored", "engine/poll.go",
		"if !seen.confirmed || ", "if ", needsAnswer,
	},
	{
		"draft takes every commit for the user's own", "engine/command_draft_push.go",
		"mayDrop := commit.Mine", "mayDrop := true", keepsWork,
	},
	{
		"a reply in a thread counts as a review", "lifecycle/review.go",
		"review.State == task.ReviewDismissed, review.Reply:", "review.State == task.ReviewDismissed:", saysWhy,
	},
	{
		"ignored files go with their worktree", "engine/worktree_saved.go",
		"err != nil || len(names) == 0", "err != nil || len(names) >= 0", keepsWork,
	},
	{
		"commits that only a reflog holds go with it", "engine/worktree_saved.go",
		"err != nil || len(tips) == 0", "err != nil || len(tips) >= 0", keepsWork,
	},
	{
		"a review can move a task twice", "lifecycle/step.go",
		"t.Spent = union(t.Spent, cause.Evidence)", "", saysWhy,
	},
	{
		"a closed pull request's replacement is not looked for", "engine/poll_facts.go",
		"t.PR == nil || t.PR.State == task.PullClosed", "t.PR == nil", convergence,
	},
}

func TestRealPlantedBugsAreCaught(t *testing.T) {
	for _, b := range bugs {
		t.Run(b.name, func(t *testing.T) {
			t.Parallel()
			output, _ := exec.CommandContext(t.Context(), "go", "test", "-overlay", b.overlay(t), "-vet=off", "-run", "^TestSeeds$", ".", "-seeds", "1000").CombinedOutput()
			for line := range strings.Lines(string(output)) {
				if strings.Contains(line, fmt.Sprintf("breaks %q", b.breaks)) {
					t.Log(strings.TrimSpace(line))
					return
				}
			}
			t.Errorf("no seed breaks %q:\n%s", b.breaks, output)
		})
	}
}

// overlay has the compiler read a copy with the bug in it, and leaves the sources alone.
func (b bug) overlay(t *testing.T) string {
	original, pathErr := filepath.Abs(filepath.Join("..", "..", b.file))
	source, err := os.ReadFile(original)
	if err := errors.Join(pathErr, err); err != nil {
		t.Fatal(err)
	}
	if found := strings.Count(string(source), b.right); found != 1 {
		t.Fatalf("%s has %q %d times, not once; plant the same bug in the code as it is now", b.file, b.right, found)
	}
	dir := t.TempDir()
	planted, overlay := filepath.Join(dir, "planted.go"), filepath.Join(dir, "overlay.json")
	mapping, err := json.Marshal(map[string]map[string]string{"Replace": {original: planted}})
	err = errors.Join(err, os.WriteFile(overlay, mapping, 0o600), os.WriteFile(planted, []byte(strings.Replace(string(source), b.right, b.wrong, 1)), 0o600))
	if err != nil {
		t.Fatal(err)
	}
	return overlay
}
