package git_test

import (
	"testing"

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
	must(t, err)
	zoe, dev := git.Person{Name: "Zoé", Email: "zoe@example.com"}, git.Person{Name: "dev", Email: f.Git(worktree, "log", "-1", "--format=%ce")}
	equal(t, unmatched, []git.Replaced{
		{SHA: edited, Subject: "Merge and mend", Author: zoe, Committers: []git.Person{dev}},
		{SHA: image, Subject: "Image", Author: zoe, Committers: []git.Person{dev}},
		{SHA: mine, Subject: "Mine", Author: dev, Committers: []git.Person{dev}},
	})
}
