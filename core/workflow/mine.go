package workflow

import (
	"slices"

	"pablo/core/git"
	"pablo/core/task"
)

// IsMine reports whether a commit, the first of versions, is the user's own to drop: they wrote it, and nobody else
// had amended it by the time it got its patch. user are the identities that git knows.
func IsMine(t task.Task, user []git.Person, author git.Person, versions []git.Version) bool {
	own := func(v git.Version) bool { return v.Committer.IsUser(t, user) || v.Committer.IsForge() }
	hadBefore := func(patch string, theirs git.Version) bool {
		return slices.ContainsFunc(versions, func(v git.Version) bool {
			return own(v) && v.Patch == patch && (v.Committed.Before(theirs.Committed) || v.Committed.Equal(theirs.Committed) && v.MadeHere)
		})
	}
	return author.IsUser(t, user) && len(versions) > 0 && !slices.ContainsFunc(versions, func(v git.Version) bool {
		return !own(v) && !hadBefore(v.Patch, v) && !hadBefore(versions[0].Patch, v)
	})
}
