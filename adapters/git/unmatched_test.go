package git_test

import (
	"testing"

	"pablo/core/expect"
	"pablo/core/git"
	"pablo/core/task"
)

func TestUnmatchedCommits(t *testing.T) {
	f := setUp(t)
	worktree := f.worktree("work")
	byColleague := func(message string, content files) task.SHA {
		f.Commit(worktree, message, content)
		f.Git(worktree, "commit", "--amend", "--no-edit", "--author", "Zoé <zoe@example.com>")
		return f.Head(worktree)
	}
	mine := f.Commit(worktree, "Mine", files{"mine": "mine\n"})
	kept := byColleague("Kept", files{"README.md": "first\nsecond\nthird\nfourth\n"})
	image := byColleague("Image", files{"image": "\x00theirs"})
	base := f.Commit(f.Clone, "Base", files{"README.md": "FIRST\nsecond\nthird\n"})
	f.Git(worktree, "merge", "--no-edit", "main")
	later := f.Commit(f.Clone, "Later", files{"later": "later\n"})
	f.Git(worktree, "merge", "--no-commit", "main")
	edited := byColleague("Merge and mend", files{"mended": "mended\n"})

	f.Git(worktree, "reset", "--hard", string(base))
	f.Git(worktree, "cherry-pick", string(kept))
	head := f.Commit(worktree, "Image", files{"image": "\x00another"})

	unmatched, err := f.Client.Unmatched(t.Context(), worktree, edited, head, later, "")
	expect.OK(t, err)
	zoe, dev := git.Person{Name: "Zoé", Email: "zoe@example.com"}, git.Person{Name: "dev", Email: f.Git(worktree, "log", "-1", "--format=%ce")}
	for i, commit := range unmatched {
		expect.Equal(t, commit.Versions[0].Committer, dev)
		unmatched[i].Versions = nil
	}
	expect.Equal(t, unmatched, []git.Replaced{
		{SHA: edited, Subject: "Merge and mend", Author: zoe},
		{SHA: image, Subject: "Image", Author: zoe},
		{SHA: mine, Subject: "Mine", Author: dev},
	})
}

func TestAChangeOfIndentationIsAnotherPatch(t *testing.T) {
	f := setUp(t)
	worktree := f.worktree("work")
	mine := f.Commit(worktree, "Loop", files{"a.py": "for a in b:\n  c()\nd()\n"})
	f.Write(worktree, files{"a.py": "for a in b:\n  c()\n  d()\n"})
	f.Git(worktree, "commit", "--all", "--amend", "--no-edit")

	unmatched, err := f.Client.Unmatched(t.Context(), worktree, f.Head(worktree), mine)
	expect.OK(t, err)
	expect.Equal(t, len(unmatched), 1)
	expect.Equal(t, len(unmatched[0].Versions), 2)
}
