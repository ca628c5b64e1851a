package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"pablo/core/engine"
	"pablo/core/fault"
	"pablo/core/lists"
	"pablo/core/send"
	"pablo/core/task"
)

func newSend(a *app) *cobra.Command {
	var yes bool
	var verdict verdictFlags
	cmd := a.onTask(&cobra.Command{
		Use:   "send [TASK]",
		Short: "Push, post the drafts, and begin the next round",
		Long: `Shows the unpushed diff and the drafts, which you can edit or drop, and asks. It then
pushes as "pablo draft" does, posts, resolves, and begins the next round. With no new
commit it ends as "pablo ready" does. A draft whose thread has changed since is held
back. If a send is cut off, run it again: nothing is posted twice.

As the reviewer, it submits your drafts on lines as one review, and never pushes.`,
		Example: `  pablo send
  pablo send 3 --yes
  pablo send --request-changes -m "One thing."`,
	}, func(ctx context.Context, e *engine.Engine, t task.Task, _ []string) error {
		return a.send(ctx, e, t, verdict, yes)
	})
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "send without asking")
	verdict.addTo(cmd)
	return cmd
}

func (a *app) send(ctx context.Context, e *engine.Engine, t task.Task, verdict verdictFlags, yes bool) error {
	const mostTries = 3
	for tries := 1; ; {
		a.progress("looking at the branch and the threads")
		plan, err := e.PlanSend(ctx, t.ID)
		if err == nil {
			err = verdict.fill(plan, t)
		}
		if err != nil {
			return err
		}
		if plan.Empty() && len(plan.Drafts) == 0 {
			a.print(fmt.Sprintf("%s has nothing to send", task.Spoken(e.NameOf(t))))
			if plan.Working != "" {
				a.hint("%s has yet to end; send its work then", plan.Working)
			}
		} else {
			a.print(a.printer(a.out).SendPlan(plan))
			agreed, err := a.agreeToSend(ctx, e, plan, yes)
			if err != nil {
				return err
			}
			if !agreed {
				continue
			}
		}
		// Even an empty plan is carried out, which records what an earlier try has posted.
		a.progress("sending")
		err = a.printOutcome(e.Send(ctx, plan))
		if !errors.Is(err, send.ErrChanged) || tries == mostTries {
			return err
		}
		a.warn([]string{"something has changed meanwhile, so nothing was sent; this is how it stands now"})
		tries++
	}
}

// agreeToSend returns false once the user has changed a draft, so that they are shown the plan again.
func (a *app) agreeToSend(ctx context.Context, e *engine.Engine, plan send.Plan, yes bool) (bool, error) {
	if yes {
		return true, nil
	}
	if !a.canAsk() {
		return false, fault.Usagef("there is no terminal to ask on, so nothing was sent; add --yes to send this")
	}
	choices := "y, n"
	if len(plan.Drafts) > 0 {
		choices += ", edit ID, drop ID"
	}
	if slices.ContainsFunc(plan.Drafts, func(thread task.ThreadView) bool { return thread.Held != "" }) {
		choices += ", keep ID to send a held draft as it is"
	}
	for {
		answer, err := a.ask(ctx, "Send? ["+choices+"]")
		verb, id, _ := strings.Cut(strings.ToLower(answer), " ")
		if err != nil || verb == "" || verb == "n" || verb == "no" {
			return false, errors.New("nothing was sent, and the drafts are kept")
		}
		if verb == "y" || verb == "yes" {
			return true, nil
		}
		if err := a.changeDraft(ctx, e, plan, verb, strings.TrimSpace(id)); err != nil {
			a.printError(err.Error())
			continue
		}
		return false, nil
	}
}

// changeDraft takes the start of a verb, and as much of an id as tells the drafts apart.
func (a *app) changeDraft(ctx context.Context, e *engine.Engine, plan send.Plan, verb, id string) error {
	meant := lists.Filter(plan.Drafts, func(thread task.ThreadView) bool { return strings.HasPrefix(string(thread.Short), id) })
	if len(meant) == 1 {
		thread := meant[0]
		keep := func(text string) error {
			return a.printOutcome(e.KeepDraft(ctx, plan.Task, thread.Reply(text, thread.Draft.Resolve)))
		}
		switch {
		case abbreviates(verb, "edit"):
			return a.editDraft(thread, keep)
		case abbreviates(verb, "keep"):
			return keep(thread.Draft.Text)
		case abbreviates(verb, "drop"):
			return a.printOutcome(e.DropDraft(ctx, plan.Task, thread.Short))
		}
	}
	return errors.New("answer y or n, or edit, drop or keep with the id of one draft")
}

func abbreviates(typed, word string) bool { return strings.HasPrefix(word, typed) }
