package git_test

import (
	"testing"

	"pablo/core/expect"
)

func TestFilesThatAreLeftOutStayAsTheyWere(t *testing.T) {
	f := setUp(t)
	f.Commit(f.Clone, "Begin", files{"old": "moves\n", "gone": "goes\n", "untracked": "stays on disk\n"})
	f.Git(f.Clone, "init", "tool")
	f.Git(f.Clone, "mv", "old", "moved")
	f.Git(f.Clone, "rm", "gone")
	f.Git(f.Clone, "rm", "--cached", "untracked")
	f.Write(f.Clone, files{"README.md": "staged", ".gitignore": "untracked\n"})
	f.Git(f.Clone, "add", "README.md")
	f.Write(f.Clone, files{"README.md": "edited again", "*.txt": "left", "a.txt": "taken"})
	left, before := []string{"README.md", "*.txt", "tool/", "old", "moved"}, f.Git(f.Clone, "status", "--porcelain", "--untracked-files", "--find-renames")

	f.Hook("pre-commit", "exit 1")
	expect.Fails(t, f.Client.CommitAll(t.Context(), f.Clone, "Work", left...), "pre-commit hook failed")
	expect.Equal(t, f.Git(f.Clone, "status", "--porcelain", "--untracked-files", "--find-renames"), before)

	f.Hook("pre-commit", "true")
	for range 2 {
		expect.OK(t, f.Client.CommitAll(t.Context(), f.Clone, "Work", left...))
	}
	expect.Equal(t, f.Git(f.Clone, "show", "--name-status", "--format="), "M\t.gitignore\nA\ta.txt\nD\tgone\nD\tuntracked")
	expect.Equal(t, f.Git(f.Clone, "status", "--porcelain", "--untracked-files", "--find-renames"), "MM README.md\nR  old -> moved\n?? *.txt\n?? tool/")
	expect.Equal(t, f.Git(f.Clone, "show", ":README.md"), "staged")
}
