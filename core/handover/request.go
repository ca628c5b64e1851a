package handover

import (
	"fmt"
	"strings"

	"pablo/core/git"
	"pablo/core/lifecycle"
	"pablo/core/text"
)

// Request hands a task's work over.
type Request struct {
	// Message commits every change first. Without one, changes give an *UncommittedError.
	Message string
	// Title and Body are empty for pablo's own, or to leave an existing pull request's alone.
	Title, Body string
	Hold        bool
	// Overwrite lets the push drop commits that are not the user's own.
	Overwrite bool
	// With OnlyShown, nothing is committed if there is a change besides those that the user was Shown.
	OnlyShown bool
	Shown     []git.Change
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
	lines := []string{fmt.Sprintf("nothing is committed, because of %s:", lifecycle.Count(len(e.Files), "file"))}
	for _, file := range e.Files[:min(len(e.Files), most)] {
		lines = append(lines, "  "+text.Line(file.Path)+" "+file.Why)
	}
	if len(e.Files) > most {
		lines = append(lines, fmt.Sprintf("  and %d more", len(e.Files)-most))
	}
	return strings.Join(append(lines, "move each away or list it in .gitignore, or `git add` it if it belongs in the commit; then draft again"), "\n")
}
