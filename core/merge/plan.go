package merge

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"pablo/core/english"
	"pablo/core/fault"
	"pablo/core/lifecycle"
	"pablo/core/task"
	"pablo/core/text"
)

// Request is a merge as the user has asked for it.
type Request struct {
	// Method is empty for the user's usual one.
	Method task.MergeMethod
	// Auto lets the forge wait for its own blockers. With none, the merge is at once.
	Auto bool
	// Ignore passes pablo's own blockers of these kinds.
	Ignore []lifecycle.BlockerKind
	// Shown is the pull request that the user has agreed to, if they were asked. No other commit or base is merged.
	Shown *task.PullRequest
}

// Check refuses a request that could never work.
func (r Request) Check() error {
	kinds := lifecycle.IgnorableKinds()
	for _, kind := range r.Ignore {
		if !slices.Contains(kinds, kind) {
			return fault.Usagef("%q is not a blocker of pablo's own, and nothing passes the forge's; --ignore takes %s", kind, strings.Join(text.Strings(kinds), ", "))
		}
	}
	return nil
}

// Plan is what a fresh look at a task has found.
type Plan struct {
	// Task has the pull request as it was judged.
	Task     task.Task
	Blockers []lifecycle.Enforced
	// Met is what speaks for the merge, in words.
	Met     []string
	Options task.MergeOptions
	// Consequences are what else the merge would mean for the user's work.
	Consequences []string
}

// Done says why there is nothing left to ask of the forge, if that is so.
func (p Plan) Done() string {
	switch pr := p.Task.PR; {
	case pr.State == task.PullMerged:
		return fmt.Sprintf("%s is merged already", pr.Ref)
	case pr.InMergeQueue:
		return fmt.Sprintf("%s is in the %s already", pr.Ref, pr.Ref.Words().Queue)
	}
	return ""
}

// Usual is the method to offer first. A merge queue has none to choose.
func (p Plan) Usual() task.MergeMethod {
	switch options := p.Options; {
	case options.Queue || len(options.Methods) == 0:
		return ""
	case slices.Contains(options.Methods, options.Usual):
		return options.Usual
	default:
		return options.Methods[0]
	}
}

// Ignorable lists the kinds of blocker that pablo has a share in.
func (p Plan) Ignorable() (kinds []lifecycle.BlockerKind) {
	for _, blocker := range p.Blockers {
		if blocker.ByPablo {
			kinds = append(kinds, blocker.Kind)
		}
	}
	return kinds
}

// Decide says what to ask of the forge, or why nothing may be. Blockers give a *BlockedError.
func (p Plan) Decide(request Request) (task.Merge, error) {
	pr, options := p.Task.PR, p.Options
	merge := task.Merge{Pull: pr.Ref, Head: pr.Head, Method: p.Usual(), Auto: options.Queue}
	if err := p.checkShown(request.Shown); err != nil {
		return merge, err
	}
	if options.Forbidden {
		return merge, fmt.Errorf("you may not merge in %s; a maintainer has to, and pablo then closes the task", pr.Ref.Repo)
	}
	var standing []lifecycle.Enforced
	for _, blocker := range p.Blockers {
		ignored := blocker.ByPablo && slices.Contains(request.Ignore, blocker.Kind)
		if blocker.OnlyByAuto && request.Auto && !ignored {
			merge.Auto = true
			continue
		}
		if blocker.ByPablo && !ignored || blocker.ByForge && (!request.Auto || !blocker.Awaited) {
			standing = append(standing, blocker)
		}
		if ignored {
			merge.Ignored = append(merge.Ignored, blocker.Text)
		}
		merge.Auto = merge.Auto || blocker.ByForge
	}
	switch {
	case len(standing) > 0:
		return merge, &BlockedError{Pull: pr.Ref, Blockers: standing, cure: p.cure()}
	case options.Queue && !request.Auto:
		return merge, fmt.Errorf("%s takes merges only through its queue; `pablo merge %d --auto` adds %s to it", pr.Base, p.Task.ID, pr.Ref)
	case options.Queue:
		return merge, nil
	case merge.Auto && !options.Auto:
		return merge, fmt.Errorf("%s does not allow auto-merge; pablo tells you when %s is ready", pr.Ref.Repo, pr.Ref)
	case len(options.Methods) == 0:
		return merge, errors.New("the rules of " + string(pr.Base) + " allow none of the repository's merge methods; ask its owner")
	case request.Method != "" && !slices.Contains(options.Methods, request.Method):
		return merge, fmt.Errorf("%s does not allow --%s here; it allows --%s", pr.Ref.Repo, request.Method, strings.Join(text.Strings(options.Methods), " and --"))
	case request.Method != "":
		merge.Method = request.Method
	}
	return merge, nil
}

func (p Plan) checkShown(shown *task.PullRequest) error {
	switch pr := p.Task.PR; {
	case shown == nil:
	case !shown.Ref.Is(pr.Ref):
		return fmt.Errorf("the task's %s is now %s, not %s as you were shown; nothing is merged", pr.Ref.Words().Pull, pr.Ref, shown.Ref)
	case shown.Head != pr.Head:
		return headMoved(*pr, shown.Head)
	case shown.Base != pr.Base:
		return fmt.Errorf("the base of %s is now %s, not %s as you were shown; nothing is merged", pr.Ref, pr.Base, shown.Base)
	}
	return nil
}

func headMoved(pr task.PullRequest, judged task.SHA) error {
	return fmt.Errorf("the head of %s moved from %s to %s meanwhile, so nothing is merged; look at what came, and merge again", pr.Ref, judged.Short(), pr.Head.Short())
}

// cure is the command that gets past all the blockers, if any does.
func (p Plan) cure() string {
	command, does := fmt.Sprintf("pablo merge %d", p.Task.ID), "merges it all the same"
	auto, kinds := p.Options.Queue, p.Ignorable()
	for _, blocker := range p.Blockers {
		if blocker.ByForge && (!blocker.Awaited || !p.Options.Auto && !p.Options.Queue) {
			return ""
		}
		if blocker.OnlyByAuto {
			kinds = slices.DeleteFunc(kinds, func(kind lifecycle.BlockerKind) bool { return kind == blocker.Kind })
		}
		auto = auto || blocker.ByForge || blocker.OnlyByAuto
	}
	if len(kinds) > 0 {
		command += " --ignore " + strings.Join(text.Strings(kinds), ",")
	}
	if auto {
		command, does = command+" --auto", "has the forge merge it once its own rules are met"
	}
	return fmt.Sprintf("`%s` %s", command, does)
}

// BlockedError is a merge that pablo will not ask for.
type BlockedError struct {
	Pull     task.PullRef
	Blockers []lifecycle.Enforced
	cure     string
}

func (e *BlockedError) Error() string {
	lines := []string{fmt.Sprintf("%s cannot merge yet, because of %s:", e.Pull, english.Count(len(e.Blockers), "blocker"))}
	for _, blocker := range e.Blockers {
		line := fmt.Sprintf("  %s: %s", blocker.Kind, text.Line(blocker.Text))
		if blocker.ByForge && slices.Contains(lifecycle.IgnorableKinds(), blocker.Kind) {
			line += " (the forge's rule)"
		}
		lines = append(lines, line)
	}
	return strings.TrimSpace(strings.Join(append(lines, e.cure), "\n"))
}

// Verb is what agreeing to a merge does, as a button would say it.
func Verb(merge task.Merge) string {
	verb := map[task.MergeMethod]string{task.Squash: "squash and merge", task.MergeCommit: "merge with a merge commit", task.RebaseMerge: "rebase and merge"}[merge.Method]
	switch {
	case merge.Method == "":
		return "add to the " + merge.Pull.Words().Queue
	case merge.Auto:
		return verb + " when ready"
	}
	return verb
}
