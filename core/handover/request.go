package handover

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"pablo/core/english"
	"pablo/core/fault"
	"pablo/core/git"
	"pablo/core/task"
	"pablo/core/text"
)

// Request hands a task's work over.
type Request struct {
	// Message commits every change first. Without one, changes give an *UncommittedError.
	Message string
	// Title and Body are empty for pablo's own, or to leave an existing pull request's alone.
	Title, Body string
	Hold        bool
	// Reviewers and Labels are added to those that the pull request has.
	Reviewers []task.Login
	Labels    []string
	// Leave are the paths of changes that stay uncommitted.
	Leave []string
	// Overwrite lets the push drop commits that are not the user's own, and rewrite a branch that others rely on.
	Overwrite bool
	// With OnlyShown, nothing is committed if there is a change besides those that the user was Shown.
	OnlyShown bool
	Shown     []git.Change
}

// LongestBody is the most that every forge takes, in characters.
const LongestBody = 65536

// check refuses a request that could never work.
func (r Request) check() error {
	for _, login := range r.Reviewers {
		if login == "" || strings.ContainsFunc(string(login), func(c rune) bool { return c <= ' ' || c == '@' || c == ',' }) {
			return fault.Usagef("%q is no reviewer; give a login, or a team as ORG/NAME", login)
		}
	}
	switch {
	case utf8.RuneCountInString(r.Title) > task.LongestTitle:
		return fault.Usagef("the title has over %d characters, which a pull request cannot hold; shorten it", task.LongestTitle)
	case utf8.RuneCountInString(r.Body) > LongestBody:
		return fault.Usagef("the description has over %d characters, which a pull request cannot hold; shorten it", LongestBody)
	}
	return nil
}

// split sets apart the changes that stay uncommitted.
func (r Request) split(changes []git.Change) (taken, left []git.Change) {
	leave := make(map[string]bool, len(r.Leave))
	for _, path := range r.Leave {
		leave[path] = true
	}
	for _, change := range changes {
		if leave[change.Path] {
			left = append(left, change)
		} else {
			taken = append(taken, change)
		}
	}
	return taken, left
}

// UncommittedError is a handover that needs a commit message.
type UncommittedError struct{ Changes []git.Change }

func (e *UncommittedError) Error() string {
	return fmt.Sprintf("there are uncommitted changes (%s); give a message with -m to commit them all, or commit them yourself", git.NameChanges(e.Changes))
}

// UnfitFilesError is a commit that pablo will not make unasked.
type UnfitFilesError struct{ Files []UnfitFile }

// UnfitFile is one file, with a phrase that says what is wrong with it.
type UnfitFile struct{ Path, Why string }

func (e *UnfitFilesError) Error() string {
	const most = 20
	lines := []string{fmt.Sprintf("nothing is committed, because of %s:", english.Count(len(e.Files), "file"))}
	for _, file := range e.Files[:min(len(e.Files), most)] {
		lines = append(lines, "  "+text.Line(file.Path)+" "+file.Why)
	}
	if len(e.Files) > most {
		lines = append(lines, fmt.Sprintf("  and %d more", len(e.Files)-most))
	}
	return strings.Join(append(lines, "move each away or list it in .gitignore, or `git add` it if it belongs in the commit; then draft again"), "\n")
}
