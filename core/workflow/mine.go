package workflow

import (
	"slices"
	"strings"

	"pablo/core/task"
)

// IsMine reports whether a commit is the user's own to drop: they wrote it, and nobody else has amended it.
// committers are those of every commit with its patch. user are the identities that git knows.
func IsMine(t task.Task, user []Person, author Person, committers []Person) bool {
	isUser := func(p Person) bool { return p.isUser(t, user) }
	return isUser(author) && (slices.ContainsFunc(committers, isUser) || slices.ContainsFunc(committers, Person.isForge))
}

// isUser also goes by the login that opened the task's pull request.
func (p Person) isUser(t task.Task, user []Person) bool {
	return slices.ContainsFunc(user, p.is) || t.PR != nil && !t.PR.Theirs && p.is(Person{Name: string(t.PR.Author.Login)})
}

// isForge is true of the committer of an edit or a rebase that was made in the browser.
func (p Person) isForge() bool { return strings.HasPrefix(p.Email, "noreply@") }
