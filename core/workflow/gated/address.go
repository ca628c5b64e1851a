package gated

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"pablo/core/agent"
	"pablo/core/english"
	"pablo/core/lifecycle"
	"pablo/core/lists"
	"pablo/core/task"
	"pablo/core/text"
	"pablo/core/workflow"
	"pablo/core/workflow/envelope"
	"pablo/core/workflow/scope"
)

// One session gets no more threads than fit its material whole, with their replies in one envelope.
const (
	mostThreads      = 50
	mostThreadsBytes = 40 << 10
)

func addressWorkflow() Workflow {
	return Workflow{
		Name: task.AddressWorkflow, About: "make the changes that a review asks for, and draft the replies; nothing is sent",
		Agents: []task.Agent{task.Builder}, needs: []func(Start) error{hasOpenPull}, goal: "Address the review", replies: true,
		steps: []step{(*flow).address}, followUp: []step{(*flow).setUpAgain, (*flow).followUp, (*flow).land, (*flow).reviseDrafts},
	}
}

func hasOpenPull(start Start) error {
	if !start.Task.HasOpenPR() {
		return fmt.Errorf("needs an open %s; `pablo draft %d` opens one", start.Task.Words().Pull, start.Task.ID)
	}
	return nil
}

// feedback is what the builder is shown, as it stood when the run began.
type feedback struct {
	// Chosen must each get a reply. Reviews are the reviews' own texts, which may unless the work is Narrowed.
	Chosen, Reviews []task.ThreadView
	// Narrowed is set if the user has chosen some threads and left others out.
	Narrowed bool
}

// address keeps the replies only once the commits that they speak of have a branch.
func (f *flow) address(ctx context.Context) error {
	f.work = &workflow.Work{}
	asked, err := f.readFeedback(ctx)
	if err != nil {
		return err
	}
	// A reviewer may have committed to the branch. With the remote out of reach, send will find that out.
	_, err = f.setUpAt(ctx, func(tip task.SHA) (task.SHA, error) {
		tip, _ = f.pushedTip(ctx, tip)
		return tip, nil
	})
	if err != nil {
		return err
	}
	parts := asked.split()
	for i, part := range parts {
		if err := f.addressPart(ctx, numbered(i, len(parts)), part); err != nil {
			return err
		}
	}
	if err := f.land(ctx); err != nil {
		return err
	}
	return f.keepDrafts(ctx, asked)
}

// reviseDrafts takes in the replies that a follow-up has changed.
func (f *flow) reviseDrafts(ctx context.Context) error {
	earlier, _, err := f.earlierPhases()
	i := slices.IndexFunc(earlier, func(p task.Phase) bool { return p.Name == threadsPhase && p.Result != "" })
	if err != nil || i < 0 {
		return err
	}
	var asked feedback
	if err := json.Unmarshal([]byte(earlier[i].Result), &asked); err != nil {
		return err
	}
	return f.keepDrafts(ctx, asked)
}

const threadsPhase = "threads"

func (f *flow) readFeedback(ctx context.Context) (feedback, error) {
	return codePhase(ctx, f, threadsPhase, func(*task.Phase) (asked feedback, summary string, _ error) {
		threads, err := f.host.Threads(ctx)
		if err != nil {
			return asked, "", err
		}
		s, err := f.View(f.Task.ID)
		if err != nil {
			return asked, "", err
		}
		asked.Chosen, err = s.ToAddress(threads, f.asked.Threads)
		waiting, _ := s.ToAddress(threads, nil) // with none, none is left out
		asked.Narrowed = len(asked.Chosen) > 0 && slices.ContainsFunc(waiting, func(thread task.ThreadView) bool { return !has(asked.Chosen, thread.Short) })
		asked.Reviews = slices.DeleteFunc(lifecycle.ReviewTexts(threads), func(review task.ThreadView) bool { return has(asked.Chosen, review.Short) })
		return asked, fmt.Sprintf("read %s and the text of %s", english.Count(len(asked.Chosen), "thread"), english.Count(len(asked.Reviews), "review")), err
	})
}

func (asked feedback) answerable() []task.ThreadView {
	if asked.Narrowed {
		return asked.Chosen
	}
	return slices.Concat(asked.Chosen, asked.Reviews)
}

func has(threads []task.ThreadView, id task.ShortID) bool {
	_, found := lifecycle.FindThread(threads, id)
	return found
}

// split shares a long review out among sessions. The reviews' texts go to each.
func (asked feedback) split() []feedback {
	empty := feedback{Reviews: asked.Reviews, Narrowed: asked.Narrowed}
	parts, size := []feedback{empty}, 0
	for _, thread := range asked.Chosen {
		own := len(thread.Code)
		for _, comment := range thread.Comments {
			own += len(comment.Body)
		}
		if count := len(parts[len(parts)-1].Chosen); count == mostThreads || count > 0 && size+own > mostThreadsBytes {
			parts, size = append(parts, empty), 0
		}
		last := &parts[len(parts)-1]
		last.Chosen, size = append(last.Chosen, thread), size+own
	}
	return parts
}

func (asked feedback) paths() (paths []string) {
	for _, thread := range asked.Chosen {
		if thread.Path != "" {
			paths = lists.Union(paths, thread.Path)
		}
	}
	return paths
}

func (f *flow) addressPart(ctx context.Context, number string, asked feedback) error {
	briefing, err := f.brief(ctx, "brief"+number, asked.paths())
	if err != nil {
		return err
	}
	// A review often asks for a change to a test. The user sees the diff before it is sent, but what `protect` always covers stays covered.
	touched, _ := f.touched(ctx) // a base that cannot be found only keeps more protected
	named := slices.DeleteFunc(append(asked.paths(), touched...), func(path string) bool {
		return scope.Covers(f.settings.Protect.Always, path) || !scope.Covers(f.settings.Protect.Existing, path)
	})
	_, err = f.runAgentAndHold(ctx, assignment{
		name: "address" + number, agent: task.Builder, scope: scope.Scope{Protect: f.settings.Protect, Named: named},
		material: func() ([]agent.Section, error) {
			reports, err := f.reportSections(lifecycle.FixFeedback)
			sections := slices.Concat(asked.sections(named), reports, []agent.Section{briefSection(briefing)})
			if diff, err := f.diffSection(ctx); err == nil { // the threads have their own code
				sections = append(sections, diff)
			}
			return sections, err
		},
		checks:  []check{asked.checkReplies, ifChanged(f.gatesPass)},
		message: func(p *proposal) string { return commitMessage(f.workflow.goal, p.Summary) },
	})
	return err
}

const addressRemark = "Reviewers have commented on this branch. Read each thread below to its end, and find its code by content, since lines may have moved. " +
	"Where a remark is right, make the change, also in other places of this branch to which it applies. Where it is mistaken, asks a question or is met already, change nothing.\n\n" +
	"Give exactly one entry in `replies` for each thread below, with its id. The developer will read your replies and post them in their own name, " +
	"so write as they would: a sentence or two on what was changed, or on why not, with the evidence. Claim no change that you did not make. " +
	"Set `resolve` only where you did what was asked, since a question or a disagreement is the reviewer's to close. " +
	"If the developer later tells you more, give again each reply that this makes untrue."

func (asked feedback) sections(named []string) []agent.Section {
	sections := []agent.Section{{
		Heading: "Your step", Remark: addressRemark,
		Quotes: []agent.Quote{{Label: "Protected files that this step names, and that you may change where a remark calls for it", Text: strings.Join(named, "\n")}},
	}}
	for _, review := range asked.Reviews {
		section := threadSection("The text of a review, with the id ", review)
		section.Remark = "Do what it asks. Reply to it only if it raises something that no thread does."
		if asked.Narrowed {
			section.Remark = "It is background. Do only what the threads below ask, and give no reply to this."
		}
		sections = append(sections, section)
	}
	for _, thread := range asked.Chosen {
		sections = append(sections, threadSection("Thread ", thread))
	}
	return sections
}

func threadSection(heading string, thread task.ThreadView) agent.Section {
	section := agent.Section{Heading: heading + string(thread.Short), Quotes: []agent.Quote{
		{Label: "Place", Text: thread.Place()}, {Label: "The diff up to that line", Text: thread.Code},
	}}
	if thread.Outdated {
		section.Remark = "The code has changed since this was written."
	}
	for _, comment := range thread.Comments {
		section.Quotes = append(section.Quotes, agent.Quote{Label: "Comment", Text: comment.Author.String() + " wrote:\n" + comment.Body})
	}
	if draft := thread.Draft; draft != nil && draft.By == "" {
		section.Quotes = append(section.Quotes, agent.Quote{Label: "The developer means to reply this, so keep to it", Text: draft.Text})
	}
	return section
}

// checkReplies wants one for each chosen thread, and none for any other.
func (asked feedback) checkReplies(_ context.Context, p *proposal) error {
	var problems []string
	given := map[task.ShortID]bool{}
	for _, reply := range p.Replies {
		switch id := reply.Thread; {
		case !has(asked.answerable(), id):
			problems = append(problems, fmt.Sprintf("%q is not one of your threads", text.Cut(string(id), 80)))
		case given[id]:
			problems = append(problems, fmt.Sprintf("thread %s has more than one reply", id))
		case reply.Text == "":
			problems = append(problems, fmt.Sprintf("the reply to thread %s has no text", id))
		}
		given[reply.Thread] = true
	}
	for _, thread := range asked.Chosen {
		if !given[thread.Short] {
			problems = append(problems, fmt.Sprintf("thread %s has no reply", thread.Short))
		}
	}
	if problems == nil {
		return nil
	}
	return newObjection("The replies do not match the threads", "Give one entry in `replies` for each of your threads, and no other. Your files are as you left them.", strings.Join(problems, "\n"))
}

// replies has the builder's last word on each thread, since a further pass may revise one.
func (f *flow) replies() map[task.ShortID]envelope.Reply {
	replies := map[task.ShortID]envelope.Reply{}
	for _, p := range f.ownPhases() {
		var result outcome
		if p.Kind != task.AgentPhase || json.Unmarshal([]byte(p.Result), &result) != nil {
			continue
		}
		for _, reply := range result.Replies {
			if reply.Text != "" {
				replies[reply.Thread] = reply
			}
		}
	}
	return replies
}

func (f *flow) keepDrafts(ctx context.Context, asked feedback) error {
	var drafts []task.DraftComment
	var lines []string
	replies := f.replies()
	for _, thread := range asked.answerable() {
		reply, answered := replies[thread.Short]
		if !answered {
			continue
		}
		draft := thread.Reply(reply.Text, reply.Resolve)
		draft.By = task.Builder
		if f.work.Head != f.Task.PR.Head { // even with no change of its own, it may speak of an earlier one that is not pushed
			draft.Commit = f.work.Head
		}
		drafts = append(drafts, draft)
		lines = append(lines, fmt.Sprintf("- `%s`: %s", text.Line(cmp.Or(thread.Place(), thread.Comments[0].Author.String())), text.Line(reply.Text)))
	}
	summary, err := f.summaryPhase(ctx, "drafts", func(*task.Phase) (string, error) {
		kept, err := f.host.KeepDrafts(ctx, drafts)
		summary := "Kept " + english.Count(kept, "draft")
		if left := len(drafts) - kept; left > 0 {
			summary += fmt.Sprintf(", and left out %d whose thread has a draft of yours or is gone", left)
		}
		return fmt.Sprintf("%s. Nothing is sent before `pablo send %d`.", summary, f.Task.ID), err
	})
	f.notes = append(f.notes, summary, strings.Join(lines, "\n"))
	return err
}
