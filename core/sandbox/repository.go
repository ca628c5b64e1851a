package sandbox

import (
	"path"
	"slices"
	"strings"
)

// Repository is where git keeps a worktree's history.
type Repository struct {
	// Shared is the git folder of all worktrees, and Own that of this one. In a clone's main checkout they are the same.
	Shared, Own string
	// Borrowed are the folders of other repositories' objects that this one relies on.
	Borrowed []string
	// Stores are the submodules' folders of objects, which a PrivateGit has no copy of.
	Stores []string
	// Private is zero where the system cannot show one path at another.
	Private PrivateGit
}

// PrivateGit is what a program's git writes to in place of the repository.
type PrivateGit struct {
	// Own is a copy of the worktree's git folder.
	Own string
	// Objects begins empty, and borrows from RealObjects.
	Objects string
	// Config is the repository's configuration without its logins.
	Config string
}

// RealObjects is where the repository's objects appear beside a PrivateGit.
const RealObjects = "/run/pablo/objects"

func (r Repository) rules(p Policy) []Rule {
	if r.Shared == "" {
		return nil
	}
	// The link to the git folder goes first, since in a main checkout it is that folder.
	rules := each(Read, slices.Concat(r.Borrowed, []string{path.Join(p.Worktree, ".git")})...)
	if r.Private == (PrivateGit{}) {
		return append(rules, r.inPlace(p)...)
	}
	// To delete REBASE_HEAD, git has to make a lock file at the top of the shared folder.
	rules = slices.Concat(rules, each(Empty, r.Shared),
		each(Read, under(r.Shared, "HEAD refs packed-refs reftable logs shallow info hooks lfs/objects git-crypt")...),
		[]Rule{
			{Path: path.Join(r.Shared, "config"), Access: Read, From: r.Private.Config},
			{Path: path.Join(r.Shared, "objects"), Access: Write, From: r.Private.Objects},
			{Path: RealObjects, Access: Read, From: path.Join(r.Shared, "objects")},
		},
		each(Read, r.Stores...),
	)
	if r.Own == r.Shared {
		return append(rules, Rule{Path: path.Join(r.Own, "index"), Access: Read, From: path.Join(r.Private.Own, "index")},
			Rule{Path: path.Join(r.Own, "modules"), Access: Write, From: path.Join(r.Private.Own, "modules")})
	}
	return append(rules, Rule{Path: r.Own, Access: Write, From: r.Private.Own})
}

// inPlace lets a writer's git change only the files that are carried back from a PrivateGit.
func (r Repository) inPlace(p Policy) []Rule {
	rules := each(Read, r.Shared)
	if p.Role != Writer || r.Own == r.Shared {
		return rules
	}
	for _, name := range append(Progress(), "COMMIT_EDITMSG") {
		rules = append(rules, each(Write, path.Join(r.Own, name), path.Join(r.Own, name+".lock"))...)
	}
	return append(rules, each(Write, under(r.Shared, "objects packed-refs.lock")...)...)
}

// Progress names what a commit or a rebase changes in a worktree's own git folder. Nothing else that a writer
// does there is kept.
func Progress() []string {
	return strings.Fields("HEAD index ORIG_HEAD REBASE_HEAD CHERRY_PICK_HEAD AUTO_MERGE MERGE_MSG logs reftable rebase-merge")
}

// Orders reports whether a file of Progress tells git what to run or which branch to move, and so stays as it was.
func Orders(name string) bool {
	return slices.Contains(under("rebase-merge", "head-name strategy strategy_opts gpg_sign_opt update-refs autostash"), name)
}

// TodoList is the file of a rebase's remaining steps.
const TodoList = "rebase-merge/git-rebase-todo"

// OnlyPicks is a TodoList without the steps that would run a command or move a branch once a person goes on.
func OnlyPicks(todo string) string {
	var kept strings.Builder
	for line := range strings.Lines(todo) {
		if words := strings.Fields(line); len(words) > 0 && slices.Contains(strings.Fields("p pick r reword e edit s squash f fixup d drop noop"), words[0]) {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

func under(folder, names string) (paths []string) {
	for name := range strings.FieldsSeq(names) {
		paths = append(paths, path.Join(folder, name))
	}
	return paths
}
