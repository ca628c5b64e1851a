package rebase_test

import (
	"testing"

	"pablo/adapters/sim"
	"pablo/core/expect"
	"pablo/core/task"
)

func (w *world) gitConfig(text string) {
	w.write(w.clone, content{".git/config": w.read(w.clone, ".git/config") + text + "\n"})
}

func TestTheUsersConfigurationChangesNothing(t *testing.T) {
	w := setUp(t)
	job := w.start("Work", "")
	first := w.commit(job, "#7 First", content{"notes.txt": mine})
	w.commit(job, "fixup! #7 First", content{"work.txt": "work\n"})
	w.sh(job.Worktree, "git branch bystander %s; git commit -q --allow-empty -m Empty", first)
	w.draft(job)
	trunk := w.push(sim.Trunk, content{"notes.txt": theirs})
	w.gitConfig(`[rebase]
updateRefs = true
autoStash = true
autoSquash = true
backend = apply
[rerere]
enabled = true
autoUpdate = true
[push]
default = matching
[commit]
cleanup = verbatim
[diff]
noprefix = true
external = false
[color]
ui = always
[log]
showSignature = true
[status]
showUntrackedFiles = no`)
	w.hook("prepare-commit-msg", `echo rewritten > "$1"`)
	w.hook("post-checkout", "exit 1")
	w.hook("pre-push", "touch "+w.dir+"/pre-push")
	w.agent(resolve)
	w.apply(job)

	w.landed(job, trunk, "#7 First,fixup! #7 First,Empty")
	expect.Same(t, w.sh(job.Worktree, "git log -1 --format=%%B HEAD~2"), "#7 First")
	expect.Same(t, task.SHA(w.sh(w.clone, "test -e ../pre-push; test ! -e .git/rr-cache; git rev-parse bystander")), first)
}

func TestHooksThatRefuse(t *testing.T) {
	w := setUp(t)
	job, tip, _ := w.behind()
	w.hook("pre-rebase", `echo "$2 is frozen" >&2; exit 1`)
	w.skipped(job, "work is frozen")
	w.hook("pre-rebase", "true")
	w.hook("pre-push", "exit 1")
	expect.Same(t, w.apply(job).Action, task.SyncFailed)
	expect.Contains(t, w.flags(job), "pre-push hook failed")
	w.stands(job, tip)
}

func TestSigning(t *testing.T) {
	w := setUp(t)
	job, tip, trunk := w.conflicting()
	w.gitConfig("[commit]\ngpgSign = true\n[gpg]\nprogram = " + w.dir + "/gpg")
	w.write(w.dir, content{"gpg": "#!/bin/sh\nexit 2\n"})
	w.skipped(job, "could not sign")
	w.stands(job, tip)
	expect.Same(t, len(w.turns()), 0)

	w.write(w.dir, content{"gpg": `#!/bin/sh
cat >/dev/null; printf '\n[GNUPG:] SIG_CREATED \n' >&2; printf -- '-----BEGIN PGP SIGNATURE-----\nmade up\n-----END PGP SIGNATURE-----\n'`})
	w.agent(`printf 'both\n' > notes.txt; git add -A; git -c commit.gpgSign=false rebase --continue`)
	w.apply(job)
	w.landed(job, trunk, "Work")
	expect.Contains(t, w.sh(job.Worktree, "git cat-file commit HEAD"), "gpgsig")
}

func TestMergeCommits(t *testing.T) {
	w := setUp(t)
	job, _, _ := w.behind()
	w.sh(job.Worktree, "git fetch -q; git merge -q origin/main; git push -q origin HEAD")
	expect.Same(t, w.dryRun(job).Standing, task.UpToDate)
	trunk := w.push(sim.Trunk, content{"new.txt": "newer\n"})
	w.rebased(job)
	w.landed(job, trunk, "Work")

	w.push(sim.Trunk, content{"new.txt": "newest\n"})
	w.sh(job.Worktree, "git fetch -q; git merge -q --no-commit origin/main; echo adapted > work.txt; git commit -qam Merge; git push -q origin HEAD")
	w.push(sim.Trunk, content{"last.txt": "last\n"})
	w.skipped(job, "holds changes of its own")
}

func TestACommitThatTheBaseHasTakenAndRevertedIsKept(t *testing.T) {
	w := setUp(t)
	job := w.drafted("Work", content{"notes.txt": mine})
	w.push(sim.Trunk, content{"notes.txt": mine})
	w.skipped(job, "has all its changes already")
	trunk := w.push(sim.Trunk, content{"notes.txt": original})
	w.rebased(job)
	w.landed(job, trunk, "Work")
}

func TestSubmodulesMoveAlong(t *testing.T) {
	w := setUp(t)
	w.sh(w.dir, "git init -q lib; cd lib; git commit -q --allow-empty -m One")
	w.sh(w.clone, "git submodule -q add %s/lib lib; git commit -qm 'Add lib'; git push -q origin main", w.dir)
	job := w.drafted("Work", content{"work.txt": "work\n"})
	newer := w.sh(w.dir+"/lib", "git commit -q --allow-empty -m Two; git rev-parse HEAD")
	w.sh(w.clone, "git -C lib pull -q; git commit -qam 'Update lib'; git push -q origin main")

	w.write(job.Worktree, content{"lib/typing.txt": "typing\n"})
	w.skipped(job, "submodule lib")
	w.sh(job.Worktree, "rm lib/typing.txt")
	w.rebased(job)
	w.landed(job, w.repo.Tip(sim.Trunk), "Work")
	expect.Same(t, w.sh(job.Worktree, "git -C lib rev-parse HEAD"), newer)
}

func TestFilesBehindAFilter(t *testing.T) {
	w := setUp(t)
	job := w.drafted("Work", content{"work.txt": "work\n"})
	trunk := w.push(sim.Trunk, content{".gitattributes": "*.bin filter=lfs\n", "big.bin": "pointer\n"})
	w.gitConfig("[filter \"lfs\"]\nrequired = true\nclean = cat\nsmudge = \"echo 'git-lfs: not found' >&2; false\"")
	expect.Contains(t, w.apply(job).Why, "needs git-lfs")
	w.stands(job, job.PR.Head)

	w.gitConfig("[filter \"lfs\"]\nclean = sed s/content/pointer/\nsmudge = sed s/pointer/content/")
	w.rebased(job)
	w.landed(job, trunk, "Work")
	expect.Same(t, w.read(job.Worktree, "big.bin"), "content\n")
}
