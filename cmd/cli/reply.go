package cli

import (
	"context"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"pablo/core/engine"
	"pablo/core/fault"
	"pablo/core/ledger"
	"pablo/core/lifecycle"
	"pablo/core/task"
)

type replyOptions struct {
	thread, at                   string
	paragraphs                   []string
	removed, resolve, keep, drop bool
}

func newReply(a *app) *cobra.Command {
	var options replyOptions
	cmd := a.onTask(&cobra.Command{
		Use:        "reply [TASK]",
		SuggestFor: []string{"comment", "answer"},
		Short:      "Answer a thread, or comment on a line or on the pull request",
		Long: `Posts at once, or with --draft keeps the text for "pablo send". With neither --thread
nor --at it is a comment on the pull request. Without -m it opens your editor, on the
thread's draft if there is one. A thread has one draft, and a new text replaces it.`,
		Example: `  pablo reply --thread k3x7qa -m "Capped at 30 s." --resolve
  pablo reply 3 --at sync/retry.go:41 -m "Is this still needed?" --draft
  pablo reply --thread k3x7qa --draft    # edit the draft
  pablo reply --thread k3x7qa --drop`,
	}, func(ctx context.Context, e *engine.Engine, t task.Task, _ []string) error {
		return a.reply(ctx, e, t, options)
	})
	flags := cmd.Flags()
	flags.StringVar(&options.thread, "thread", "", "answer the thread of this `id`")
	flags.StringVar(&options.at, "at", "", "begin a thread at this `FILE:LINE`")
	flags.BoolVar(&options.removed, "removed", false, "the line is one that the change removes, counted in the base")
	flags.StringArrayVarP(&options.paragraphs, "message", "m", nil, "the `text`")
	flags.BoolVar(&options.resolve, "resolve", false, "resolve the thread too")
	flags.BoolVar(&options.keep, "draft", false, "keep it for send")
	flags.BoolVar(&options.drop, "drop", false, "drop the thread's draft")
	for _, other := range []string{"at", "message", "resolve", "draft"} {
		cmd.MarkFlagsMutuallyExclusive("drop", other)
	}
	cmd.MarkFlagsMutuallyExclusive("thread", "at")
	run := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		// A script's empty variable must not turn a reply into a comment for everybody.
		for _, name := range []string{"thread", "at"} {
			if flag := flags.Lookup(name); flag.Changed && flag.Value.String() == "" {
				return fault.Usagef("--%s is empty", name)
			}
		}
		return run(cmd, args)
	}
	return cmd
}

func (a *app) reply(ctx context.Context, e *engine.Engine, t task.Task, options replyOptions) error {
	draft := task.DraftComment{ID: task.ShortID(options.thread), Text: strings.Join(options.paragraphs, "\n\n"), Resolve: options.resolve, OnBase: options.removed}
	switch {
	case options.thread == "" && (options.resolve || options.drop):
		return fault.Usagef("--resolve and --drop go with --thread")
	case options.at == "" && options.removed:
		return fault.Usagef("--removed goes with --at")
	case options.drop:
		return a.printOutcome(e.DropDraft(ctx, t.ID, draft.ID))
	case options.at != "":
		var err error
		draft.Path, draft.Line, err = parsePlace(options.at)
		if err != nil {
			return err
		}
	}
	deliver := func(draft task.DraftComment) (ledger.Outcome, error) {
		if options.keep {
			return e.KeepDraft(ctx, t.ID, draft)
		}
		a.progress("posting")
		return e.Reply(ctx, t.ID, draft)
	}
	if len(options.paragraphs) > 0 {
		return a.printOutcome(deliver(draft))
	}
	thread, err := a.threadToEdit(ctx, e, t, draft)
	if err != nil {
		return err
	}
	if old := thread.Draft; !options.keep && old != nil && old.Commit != "" && old.Path == "" && old.Verdict == "" {
		return fault.Usagef("that draft speaks of %s, so it goes with its push; edit it with --draft, and run `pablo send %d`", old.Commit.Short(), t.ID)
	}
	return a.editDraft(thread, func(text string) error {
		shown := thread.Reply(text, false)
		draft.Text, draft.Seen, draft.Read = text, shown.Seen, shown.Read
		draft.Resolve = draft.Resolve || options.keep && thread.Draft != nil && thread.Draft.Resolve
		return a.printOutcome(deliver(draft))
	})
}

// threadToEdit finds what the editor is to show, and meets any refusal before the user has written a word.
func (a *app) threadToEdit(ctx context.Context, e *engine.Engine, t task.Task, draft task.DraftComment) (task.ThreadView, error) {
	w, err := a.world()
	if err == nil {
		err = w.ports.MustBeUser()
	}
	if err != nil {
		return task.ThreadView{}, err
	}
	view := lifecycle.View(t, lifecycle.Rules{}, w.ports.Clock())
	if t.PR == nil {
		return task.ThreadView{}, view.MustHavePull()
	}
	if draft.ID == "" {
		return task.ThreadView{Thread: draft.Begins()}, nil
	}
	threads, err := a.threads(ctx, e, t)
	thread, found := lifecycle.FindThread(threads, draft.ID)
	if err == nil && !found {
		err = view.NoSuchThread(draft.ID)
	}
	return thread, err
}

func parsePlace(place string) (file string, line int, _ error) {
	colon := strings.LastIndex(place, ":")
	line, err := strconv.Atoi(place[colon+1:])
	file = path.Clean(place[:max(0, colon)])
	if err != nil || line < 1 || file == "." || !filepath.IsLocal(file) {
		return "", 0, fault.Usagef("--at takes a path from the top of the repository and a line, such as sync/retry.go:41, not %q", place)
	}
	return file, line, nil
}

// onThread completes a command that is about one thread. Its id may also follow the task.
func (a *app) onThread(cmd *cobra.Command, do func(context.Context, *engine.Engine, task.ID, task.ShortID) (ledger.Outcome, error)) *cobra.Command {
	var thread string
	cmd.Flags().StringVar(&thread, "thread", "", "the thread's `id`")
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) == 2 && thread == "" {
			thread = args[1]
			return nil
		}
		if thread == "" {
			return misuse(cmd, "--thread is missing")
		}
		return needs(0, 1)(cmd, args)
	}
	return a.onTask(cmd, func(ctx context.Context, e *engine.Engine, t task.Task, _ []string) error {
		a.progress("asking the forge")
		return a.printOutcome(do(ctx, e, t.ID, task.ShortID(thread)))
	})
}

func newResolve(a *app) *cobra.Command {
	var keep bool
	cmd := a.onThread(&cobra.Command{
		Use:     "resolve [TASK] --thread ID",
		Short:   "Resolve a thread without words",
		Example: "  pablo resolve 3 --thread k3x7qa",
	}, func(ctx context.Context, e *engine.Engine, id task.ID, thread task.ShortID) (ledger.Outcome, error) {
		if keep {
			return e.KeepDraft(ctx, id, task.DraftComment{ID: thread, Resolve: true})
		}
		outcome, err := e.Reply(ctx, id, task.DraftComment{ID: thread, Resolve: true})
		if err == nil && len(outcome.Events) == 0 && len(outcome.Warnings) == 0 {
			a.print(string(thread) + " is resolved already")
		}
		return outcome, err
	})
	cmd.Flags().BoolVar(&keep, "draft", false, "leave it for send")
	return cmd
}

func newApply(a *app) *cobra.Command {
	return a.onThread(&cobra.Command{
		Use:   "apply [TASK] --thread ID",
		Short: "Commit the change that a thread suggests",
		Long: `Commits the thread's newest suggestion to the task's branch, with no agent.
"pablo send" then pushes it and resolves the thread.`,
		Example: "  pablo apply 3 --thread k3x7qa",
	}, func(ctx context.Context, e *engine.Engine, id task.ID, thread task.ShortID) (ledger.Outcome, error) {
		return e.ApplySuggestion(ctx, id, thread)
	})
}
