package handover

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"pablo/adapters/forge/github"
	gitcli "pablo/adapters/git"
	"pablo/core/forge"
	"pablo/core/git"
	"pablo/core/task"
)

func TestADraftCommitsOnlyWhatWasShown(t *testing.T) {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("HOME", t.TempDir())
	dir := t.TempDir()
	const script = `git init -q -b work && git -c user.name=Dev -c user.email=dev@example.test commit -q --allow-empty -m First`
	setup := exec.CommandContext(t.Context(), "sh", "-c", script)
	setup.Dir = dir
	if err := errors.Join(setup.Run(), os.WriteFile(filepath.Join(dir, "notes.txt"), []byte("notes\n"), 0o600)); err != nil {
		t.Fatal(err)
	}
	d, work := drafter(), task.Task{Workplace: task.Workplace{Worktree: dir, Branch: "work"}}
	notes := git.Change{Path: "notes.txt", Kind: git.New}
	for name, c := range map[string]struct {
		shown []git.Change
		want  error
	}{
		"the file was shown":             {[]git.Change{notes}, nil},
		"another that was shown is gone": {[]git.Change{notes, {Path: "gone.txt", Kind: git.New}}, nil},
		"nothing was shown":              {nil, errUnseenFiles},
		"it was shown as deleted":        {[]git.Change{{Path: notes.Path, Kind: git.Deleted}}, errUnseenFiles},
	} {
		_, err := d.checkWorktree(t.Context(), work, Request{Message: "Add notes", OnlyShown: true, Shown: c.shown})
		if !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
}

// drafter has what checking a worktree needs. The forge is only asked for its limits.
func drafter() *Drafter {
	return &Drafter{git: gitcli.New(gitcli.Options{}), forge: func(task.Project, task.Host) forge.Forge { return github.NewForge(github.Options{}) }}
}
