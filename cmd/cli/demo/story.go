package demo

import (
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/BurntSushi/toml"

	"pablo/adapters/sim"
	"pablo/core/task"
)

//go:embed story/*.toml
var storyFiles embed.FS

// project is one made-up repository, with the work that is going on in it.
type project struct {
	Name task.Project
	// LastPull is the number that its pull requests go on from.
	LastPull int `toml:"last_pull"`
	// Checks finish in this order.
	Checks []string
	Labels []string
	Files  sim.Files
	Plots  []*plot `toml:"plot"`

	repo *sim.Repo
}

// plot is what happens to one piece of work, unless the user has other ideas.
type plot struct {
	// Key is empty for work with no issue.
	Key          task.IssueKey
	Title, Issue string
	// Branch is set for work that has a pull request and no task.
	Branch task.Branch
	// Theirs makes it a colleague's, who asks for the user's review at the one time in Past.
	Theirs bool
	// Past is how the task came to be on the board. Without one, the work is in the inbox.
	Past []milestone
	// Unattended has the simulated developer hand each round over. Otherwise that is left to the user.
	Unattended bool
	// Workflow writes the first round, if it is set.
	Workflow task.Agent
	// Question is what its planner asks, and waits for the user to answer.
	Question string
	// Waits replaces the usual time before a kind of action.
	Waits   map[actionKind]time.Duration
	Rounds  []round `toml:"round"`
	Reports map[task.Agent]string

	project *project
}

// milestone has a task set out for a state at some time before the cockpit opens.
type milestone struct {
	Ago   time.Duration
	Reach task.State
}

// round is one commit, and the one setback that it meets, if any.
type round struct {
	change
	Failure   *failure
	Objection *objection
	// Defect is what the tester finds.
	Defect string
	// Rival is a colleague's commit on the trunk that conflicts with this one.
	Rival *change
}

type change struct {
	Message string
	Edits   []edit `toml:"edit"`
}

// edit replaces a piece of a file, or with no Old adds to its end.
type edit struct{ File, Old, New string }

func (e edit) apply(content string) string {
	if e.Old == "" {
		return content + e.New
	}
	return strings.Replace(content, e.Old, e.New, 1)
}

type failure struct {
	Check, Log string
	// Flaky is set if the check passes when it is run again.
	Flaky bool
}

func readStory() ([]*project, error) {
	names, err := fs.Glob(storyFiles, "story/*.toml")
	if err != nil {
		return nil, err
	}
	projects := make([]*project, len(names))
	for i, name := range names {
		read, err := toml.DecodeFS(storyFiles, name, &projects[i])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		if unknown := read.Undecoded(); len(unknown) > 0 {
			return nil, fmt.Errorf("%s has unknown keys: %v", name, unknown)
		}
		for _, p := range projects[i].Plots {
			p.project = projects[i]
		}
	}
	return projects, nil
}

// commit makes a change to the files as they were at first, which holds since no two plots share a file.
func (p *project) commit(c change, branch task.Branch, by task.Login) sim.Commit {
	files := sim.Files{}
	for _, e := range c.Edits {
		if _, edited := files[e.File]; !edited {
			files[e.File] = p.Files[e.File]
		}
		files[e.File] = e.apply(files[e.File])
	}
	return sim.Commit{Branch: branch, By: by, Message: c.Message, Files: files}
}

// plotOf makes one up for a task that the story does not know.
func (p *project) plotOf(t task.Task) *plot {
	i := slices.IndexFunc(p.Plots, func(known *plot) bool {
		if t.Issue != nil {
			return known.Key == t.Issue.Ref.Key && t.Issue.Status != sim.Done
		}
		return known.Title == t.Title
	})
	if i >= 0 {
		return p.Plots[i]
	}
	note := edit{File: fmt.Sprintf("notes/task-%d.md", t.ID), New: fmt.Sprintf("# %s\n\nThe simulated developer wrote this in place of the real work.\n", t.Title)}
	return &plot{
		Title: t.Title, Rounds: []round{{change: change{Message: t.Title, Edits: []edit{note}}}}, project: p,
		Reports: map[task.Agent]string{task.TaskAnalyst: fmt.Sprintf(madeUpAnalysis, p.Name, note.File, strings.Join(p.Checks, "`, `"))},
	}
}

const madeUpAnalysis = `A real agent would now have read ` + "`%s`" + ` with your words in mind, and would say here where to begin. This one is **simulated**, and knows only the issues in the inbox.

## What you can do
1. Look at the diff: ` + "`%s`" + ` stands in for your work, and is not committed yet.
2. Draft the task. pablo commits, pushes and opens a draft pull request.
3. Leave it. Once ` + "`%s`" + ` have passed, pablo marks it ready. A review, a test and the merge follow, and the worktree is removed.
`

// files lists those that the plot's rounds touch.
func (p *plot) files() []string {
	var files []string
	for _, r := range p.Rounds {
		for _, e := range r.Edits {
			if !slices.Contains(files, e.File) {
				files = append(files, e.File)
			}
		}
	}
	return files
}
