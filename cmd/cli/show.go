package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"pablo/core/engine"
	"pablo/core/lifecycle"
	"pablo/core/query"
	"pablo/core/task"
)

type detailJSON struct {
	taskJSON
	History []transitionJSON `json:"history"`
	Notes   []noteJSON       `json:"notes"`
	Checks  []checkJSON      `json:"checks"`
	Reviews []reviewJSON     `json:"reviews"`
	Runs    []runJSON        `json:"runs"`
	// Outdated says that the latest diagnosis is about an earlier commit.
	Outdated bool `json:"diagnosis_outdated"`
}

type noteJSON struct {
	At   timeJSON `json:"at"`
	Text string   `json:"text"`
}

type checkJSON struct {
	Name     string          `json:"name"`
	Workflow string          `json:"workflow"`
	State    task.CheckState `json:"state"`
	URL      string          `json:"url"`
	Ignored  bool            `json:"ignored"`
	// The rest is set for a check that has failed, once its log has been read.
	Cause    string         `json:"cause,omitempty"`
	Command  string         `json:"command,omitempty"`
	LogError string         `json:"log_error,omitempty"`
	OnBase   task.Verdict   `json:"on_base,omitempty"`
	Flaky    task.Flakiness `json:"flaky,omitzero"`
}

type reviewJSON struct {
	Author task.Login       `json:"author"`
	State  task.ReviewState `json:"state"`
	At     timeJSON         `json:"at"`
}

func newShow(a *app) *cobra.Command {
	var asJSON bool
	cmd := a.onTask(&cobra.Command{
		Use:        "show [TASK]",
		SuggestFor: []string{"view", "info", "history"},
		Short:      "Show a task's checks, reviews, history and reports",
		Example: `  pablo show
  pablo show '#31' --json`,
	}, func(ctx context.Context, e *engine.Engine, t task.Task, _ []string) error {
		detail, err := e.Detail(ctx, t.ID)
		if err != nil {
			return err
		}
		if asJSON {
			return printJSON(a, newDetailJSON(detail))
		}
		for i, run := range detail.Runs {
			if run.Status.Active() {
				detail.Runs[i].Diff, _ = e.WorkSoFar(ctx, run.ID) // the run may be removing its folder this moment
			}
		}
		a.print(a.printer(a.out).Show(detail))
		snapshot, err := e.Snapshot(ctx, query.Filter{Project: task.Project(a.project)})
		if err != nil {
			return err
		}
		if t.Open() {
			a.warnIfStale(snapshot)
		}
		return a.themeOrKeysError()
	})
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func newCheckJSON(check task.Check, ignored bool) checkJSON {
	return checkJSON{Name: check.Name, Workflow: check.Workflow, State: check.State, URL: check.URL, Ignored: ignored}
}

func newFailedCheckJSON(failed lifecycle.FailedCheck) checkJSON {
	j, f := newCheckJSON(failed.Check, false), failed.Failure
	j.Cause, j.Command, j.LogError, j.OnBase, j.Flaky = f.Cause, f.Command, f.Error, f.Base, f.Flakes
	return j
}

func newDetailJSON(d query.Detail) detailJSON {
	checks := d.Checks
	return detailJSON{
		taskJSON: newTaskJSON(d.Card), History: list(d.History, newTransitionJSON), Runs: list(d.Runs, newRunJSON), Outdated: d.Outdated,
		Notes: list(d.Notes, func(note task.Note) noteJSON { return noteJSON{timeJSON(note.At), note.Text} }),
		Checks: append(list(d.FailedChecks(), newFailedCheckJSON), list(slices.Concat(checks.Unfinished, checks.Passed, checks.Ignored), func(check task.Check) checkJSON {
			return newCheckJSON(check, slices.Contains(checks.Ignored, check))
		})...),
		Reviews: list(slices.Concat(d.Reviews.Feedback, d.Reviews.Approvals), func(review task.Review) reviewJSON {
			return reviewJSON{review.Author.Login, review.State, timeJSON(review.At)}
		}),
	}
}
