// Package lookup finds the project, task or work that a person means. It changes nothing.
package lookup

import (
	"errors"
	"fmt"
	"strings"

	"pablo/core/checkout"
	"pablo/core/fault"
	"pablo/core/forge"
	"pablo/core/git"
	"pablo/core/ledger"
	"pablo/core/task"
)

// Finder resolves names and folders.
type Finder struct {
	ledger    *ledger.Reader
	checkouts *checkout.Checkouts
	git       git.Reader
	forgeAt   forge.Finder
}

// New makes the Finder of one call.
func New(ledger *ledger.Reader, checkouts *checkout.Checkouts, git git.Reader, forgeAt forge.Finder) *Finder {
	return &Finder{ledger: ledger, checkouts: checkouts, git: git, forgeAt: forgeAt}
}

// AmbiguousError is a request that fits several projects or tasks.
type AmbiguousError struct {
	What       string
	Candidates []Candidate
}

// Candidate is a project, or if Task is set, a task in it.
type Candidate struct {
	Project task.Project
	Task    task.ID
	Text    string
}

func (e *AmbiguousError) Error() string {
	cure := "name one with --project"
	if e.Candidates[0].Task != 0 {
		cure = "name one by its id"
	}
	lines := []string{fmt.Sprintf("%s; %s:", e.What, cure)}
	for _, candidate := range e.Candidates {
		lines = append(lines, "  "+candidate.Text)
	}
	return strings.Join(lines, "\n")
}

// Where narrows a request.
type Where struct {
	// Project is the one that the user has named, if any.
	Project task.Project
	// Dir is the user's folder, with links resolved. It decides where several projects or tasks fit.
	Dir string
}

// ErrNoProject is for a request that needs a project before there is any.
var ErrNoProject = errors.New("there is no project yet; run this inside a git repository, which adds it, or `pablo project add PATH`")

// ErrNoTaskHere is for a request that names no task, from a folder that is none's.
var ErrNoTaskHere error = &fault.UsageError{
	Problem: "this folder is no task's worktree; name the task by its id, issue, branch or '#PR', which a shell needs quoted (`pablo tasks` lists them)",
}
