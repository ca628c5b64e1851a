package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"pablo/core/engine"
	"pablo/core/fault"
	"pablo/core/git"
	"pablo/core/handover"
	"pablo/core/task"
	"pablo/core/text"
)

func newDraft(a *app) *cobra.Command {
	var request handover.Request
	var paragraphs, reviewers []string
	var bodyFile string
	cmd := a.onTask(&cobra.Command{
		Use:        "draft [TASK]",
		SuggestFor: []string{"push", "submit", "commit", "pr"},
		Short:      "Hand the work over: commit, push, open the draft pull request",
		Long: `Pushes the task's branch and opens its draft pull request, or turns the open one back
into a draft. Once CI is green, pablo marks it ready for review. After your own amend
or rebase it pushes with a lease, but drops no commit of somebody else's. With -m it
stops at a new file that looks like a secret, is too large for the forge or links
outside the repository, unless you have staged it.`,
		Example: `  pablo draft -m "Retry the stock sync on 429"
  pablo draft 3 --title "Retry the stock sync" --body-file notes.md
  pablo draft --reviewer ann,acme/payments --label bug
  pablo draft --hold`,
	}, func(ctx context.Context, e *engine.Engine, t task.Task, _ []string) (err error) {
		request.Message, request.Title = strings.Join(paragraphs, "\n\n"), text.Line(request.Title)
		request.Body, err = a.readBody(bodyFile)
		if err != nil {
			return err
		}
		for _, name := range reviewers {
			request.Reviewers = append(request.Reviewers, task.Login(strings.TrimPrefix(strings.TrimSpace(name), "@")))
		}
		a.progress("handing over")
		outcome, err := e.Draft(ctx, t.ID, request)
		if uncommitted, is := errors.AsType[*handover.UncommittedError](err); is && a.canAsk() {
			request.Message, err = a.askMessage(ctx, uncommitted.Changes)
			if err != nil {
				return err
			}
			request.OnlyShown, request.Shown = true, uncommitted.Changes
			outcome, err = e.Draft(ctx, t.ID, request)
		}
		if err := a.printOutcome(outcome, err); err != nil {
			return err
		}
		a.print(outcome.Task.PR.URL)
		if outcome.Task.Held {
			a.hint("it stays a draft until `pablo ready %d`", t.ID)
		} else {
			a.hint("pablo takes it on from here, once CI has answered")
		}
		return nil
	})
	cmd.Flags().StringArrayVarP(&paragraphs, "message", "m", nil, "commit every change first, with this `message`")
	cmd.Flags().StringVar(&request.Title, "title", "", "the pull request's `title`")
	cmd.Flags().StringVar(&bodyFile, "body-file", "", "take its description from this `file`, or - for standard input")
	cmd.Flags().StringSliceVar(&reviewers, "reviewer", nil, "ask this `login`, or team as ORG/NAME, for a review")
	cmd.Flags().StringSliceVar(&request.Labels, "label", nil, "add the label of this `name`")
	cmd.Flags().BoolVar(&request.Hold, "hold", false, "watch CI, but leave it a draft until you say ready")
	cmd.Flags().BoolVar(&request.Overwrite, "overwrite", false, "push even if that drops or rewrites others' work")
	completeFlag(cmd, "body-file", fileNames)
	return cmd
}

func (a *app) askMessage(ctx context.Context, changes []git.Change) (string, error) {
	for _, change := range changes {
		a.say(fmt.Sprintf("  %-10s %s", change.Kind, text.Line(change.Path)))
	}
	message, err := a.ask(ctx, "Message to commit all of these with (nothing to cancel):")
	if message == "" {
		return "", errNoAnswer
	}
	return message, err
}

func (a *app) readBody(path string) (string, error) {
	if path == "" {
		return "", nil
	}
	file := a.in
	if path != "-" {
		var err error
		file, err = os.Open(path)
		if err != nil {
			return "", fault.Usagef("--body-file: %s", err)
		}
		defer file.Close()
	}
	const bytesPerCharacter = 4
	decoded := transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	raw, err := io.ReadAll(io.LimitReader(decoded, bytesPerCharacter*handover.LongestBody+1))
	if err != nil {
		return "", fault.Usagef("--body-file: %s", err)
	}
	body := strings.TrimSpace(text.Clean(string(raw)))
	if len([]rune(body)) > handover.LongestBody {
		return "", fault.Usagef("--body-file: %s has over %d characters, which a pull request cannot hold; shorten it", path, handover.LongestBody)
	}
	return body, nil
}
