package workflow

import (
	"slices"
	"strings"
	"time"

	"pablo/core/task"
)

// Version is one of the commits that rebases and amends have made of the same piece of work.
type Version struct {
	Committer Person
	Committed time.Time
	Patch     string
	// MadeHere is set for the first version, if it was committed in the user's clone. That says which of two in one second came first.
	MadeHere bool
}

// IsMine reports whether a commit, the first of versions, is the user's own to drop: they wrote it, and nobody else
// had amended it by the time it got its patch. user are the identities that git knows.
func IsMine(t task.Task, user []Person, author Person, versions []Version) bool {
	own := func(v Version) bool { return v.Committer.isUser(t, user) || v.Committer.isForge() }
	hadBefore := func(patch string, theirs Version) bool {
		return slices.ContainsFunc(versions, func(v Version) bool {
			return own(v) && v.Patch == patch && (v.Committed.Before(theirs.Committed) || v.Committed.Equal(theirs.Committed) && v.MadeHere)
		})
	}
	return author.isUser(t, user) && len(versions) > 0 && !slices.ContainsFunc(versions, func(v Version) bool {
		return !own(v) && !hadBefore(v.Patch, v) && !hadBefore(versions[0].Patch, v)
	})
}

// isUser also goes by the login that opened the task's pull request.
func (p Person) isUser(t task.Task, user []Person) bool {
	return slices.ContainsFunc(user, p.is) || t.PR != nil && !t.PR.Theirs && p.is(Person{Name: string(t.PR.Author.Login)})
}

// isForge is true of the committer of an edit or a rebase that was made in the browser.
func (p Person) isForge() bool { return strings.HasPrefix(p.Email, "noreply@") }
