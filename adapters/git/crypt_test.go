package git_test

import (
	"path/filepath"
	"testing"

	"pablo/core/expect"
	"pablo/core/git"
)

// The filter stands in for git-crypt, which likewise looks for its key in the worktree's own git folder.
func TestWorktreesOfAnUnlockedRepositoryAreDecrypted(t *testing.T) {
	f := setUp(t)
	const filter = `test -e "$(git rev-parse --git-dir)/git-crypt/keys/default" && tr a-z n-za-m`
	f.Write(f.Clone, files{".git/git-crypt/keys/default": "key"})
	for key, value := range map[string]string{"smudge": filter, "clean": filter, "required": "true"} {
		f.Git(f.Clone, "config", "filter.git-crypt."+key, value)
	}
	tip := f.Commit(f.Clone, "Add the vault", files{".gitattributes": "vault filter=git-crypt\n", "vault": "plain"})
	f.Hook("post-checkout", `echo "$2 $3 $(cat vault)" >> "`+f.Path("hooked")+`"`)

	worktree, scratch := f.worktree("work"), f.Path("scratch")
	expect.OK(t, f.Client.AddScratch(t.Context(), f.Clone, scratch, tip))
	expect.Equal(t, f.Read(filepath.Join(scratch, "vault")), "plain")
	expect.Equal(t, f.status(worktree), git.Status{Branch: "work", Head: tip})
	expect.Equal(t, f.Read(f.Path("hooked")), string(tip)+" 1 plain\n")

	expect.OK(t, f.Client.RemoveScratch(t.Context(), f.Clone, scratch))
	expect.OK(t, f.Client.RemoveWorktree(t.Context(), f.Clone, worktree, false))
	expect.Equal(t, f.Read(filepath.Join(f.Clone, ".git/git-crypt/keys/default")), "key")
}
