package board

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"pablo/core/english"
	"pablo/core/lifecycle"
	"pablo/core/lists"
	"pablo/core/task"
)

// Rank is how soon a task deserves the user. A greater one comes first.
type Rank int

// The ranks. The first two have no next step.
const (
	// Idle waits for other people or for CI, or is parked.
	Idle Rank = iota
	WithAgent
	// Unfinished is the user's own work, which keeps nobody waiting.
	Unfinished
	NearlyDone
	Broken
	// Blocking keeps another person or an agent waiting.
	Blocking
)

// NeedsYou reports whether there is more to do than to get on with one's own work.
func (r Rank) NeedsYou() bool { return r > Unfinished }

// Tone is how a step of that rank should look.
func (r Rank) Tone() Tone {
	return [...]Tone{Idle: Quiet, WithAgent: Busy, Unfinished: Quiet, NearlyDone: Good, Broken: Bad, Blocking: Warning}[r]
}

// NextKind is the verb of a next step. Programs read it in JSON.
type NextKind string

// The kinds of next step.
const (
	NextTell    NextKind = "tell"
	NextApprove NextKind = "approve"
	NextSession NextKind = "session"
	NextAnswer  NextKind = "answer"
	NextReply   NextKind = "reply"
	NextSend    NextKind = "send"
	NextReview  NextKind = "review"
	NextFollow  NextKind = "follow"
	NextFix     NextKind = "fix"
	NextRerun   NextKind = "rerun"
	NextSync    NextKind = "sync"
	NextRead    NextKind = "read"
	NextMerge   NextKind = "merge"
	NextReady   NextKind = "ready"
	NextRemind  NextKind = "remind"
	NextMove    NextKind = "move"
	NextClose   NextKind = "close"
	NextDismiss NextKind = "dismiss"
	NextBuild   NextKind = "build"
	NextDraft   NextKind = "draft"
)

// Next is the one thing for the user to do about a task. Where there is none, it has only a Rank.
type Next struct {
	Rank Rank
	Kind NextKind
	// Text is a verb and its object, and may hold outside text.
	Text string
	// Command takes the step from a shell.
	Command string
	// Fix is what an agent would be set to, for the kinds that start one.
	Fix lifecycle.Fix
}

// Action is the cockpit's action that takes the step, by the name that it has in [keys].
func (n Next) Action() string {
	switch n.Kind {
	case NextAnswer, NextBuild:
		return "fix"
	case NextReview:
		return "diff"
	case NextRead:
		return "open"
	case NextRemind:
		return "slack"
	case NextFollow:
		return "review"
	default:
		return string(n.Kind)
	}
}

// Brief is the text without its last few words, for where there is little room.
func (n Next) Brief() string {
	brief := n.Text
	if verb, _, several := strings.Cut(brief, " checks `"); several {
		return verb + " checks"
	}
	for _, joint := range []string{", ", " from ", " with ", " for ", " and ", " ("} {
		brief, _, _ = strings.Cut(brief, joint)
	}
	return strings.ReplaceAll(brief, "`", "")
}

// Verb is the step in one word.
func (n Next) Verb() string {
	if n.Kind == NextFollow {
		return string(NextReview)
	}
	return string(n.Kind)
}

// NextOfRequest is the step for a request for review that has no task yet.
func NextOfRequest(request task.ReviewRequest) Next {
	name := request.Project.Qualify(request.Pull.Ref.String(), true)
	return Next{Rank: Blocking, Kind: NextFollow, Text: "review it for " + request.Pull.Author.String(), Command: "pablo review " + name}
}

// Ranked lists the cards that have a next step, the most pressing first.
func (b Board) Ranked() []*Card {
	var cards []*Card
	for _, lane := range b.Lanes {
		for i := range lane.Cards {
			if card := &lane.Cards[i]; card.Next.Kind != "" {
				cards = append(cards, card)
			}
		}
	}
	slices.SortFunc(cards, ByRank)
	return cards
}

// ByRank orders cards by their next steps, and then the longest waiting first.
func ByRank(x, y *Card) int {
	return cmp.Or(cmp.Compare(y.Next.Rank, x.Next.Rank), trueFirst(x.YourTurn, y.YourTurn), x.Since.Compare(y.Since), cmp.Compare(x.ID, y.ID))
}

// triage works out a card's next step.
type triage struct {
	*Card
	view *lifecycle.TaskView
}

// step has %d in command for the task.
func (c triage) step(rank Rank, kind NextKind, command, text string) Next {
	return Next{Rank: rank, Kind: kind, Text: text, Command: fmt.Sprintf(command, c.ID)}
}

func (n Next) by(fix lifecycle.Fix) Next {
	n.Fix = fix
	return n
}

// fix leads to the evidence where no agent can be set to it.
func (c triage) fix(fix lifecycle.Fix, command, what string) Next {
	if c.view.Rules.NoBuilder {
		return c.step(Broken, NextRead, "pablo show %d", "fix "+what)
	}
	return c.step(Broken, NextFix, command, "fix "+what).by(fix)
}

func (c triage) next() Next {
	if c.State == task.Waiting {
		return Next{}
	}
	best := c.forDrafts()
	consider := func(step Next) {
		if step.Rank > best.Rank {
			best = step
		}
	}
	for _, flag := range c.Flags {
		step := c.forFlag(flag)
		if flag.Asks() || flag.Kind == task.FlagSession { // nothing else goes on until then
			return step
		}
		consider(step)
	}
	if c.Session != nil && c.Session.Asks {
		return c.step(Blocking, NextSession, "pablo open %d", fmt.Sprintf("answer your %s session", c.Session.Harness))
	}
	consider(c.forState())
	if c.inHand(best.Rank) {
		return Next{Rank: WithAgent}
	}
	return best
}

// inHand reports whether an agent is seeing to a step of that rank. An analyst only prepares the user's step, and a
// run that waits for CI answers nobody.
func (c triage) inHand(rank Rank) bool {
	return c.Session != nil && c.Session.Working && rank != Blocking || slices.ContainsFunc(c.ActiveRuns(), func(run task.RunSummary) bool {
		switch {
		case slices.Contains(task.Analysts(), run.Name):
			return !rank.NeedsYou()
		case run.Status == task.RunHeld:
			return rank != Blocking
		}
		return true
	})
}

func (c triage) forDrafts() Next {
	switch drafts := c.Unsent.Drafts; {
	case !c.Open() || !c.HasOpenPR():
	case c.Flagged(task.FlagWorkAside): // a send would hold back the replies that speak of that work
	case drafts > 0 && c.IsReview():
		return c.step(Blocking, NextSend, "pablo send %d --comment", "send your review, with "+english.Count(drafts, "comment"))
	case drafts == 1:
		return c.step(Blocking, NextSend, "pablo send %d", "send 1 reply")
	case drafts > 1:
		return c.step(Blocking, NextSend, "pablo send %d", fmt.Sprintf("send %d replies", drafts))
	case c.Unsent.Pushed != "":
		return c.step(Blocking, NextSend, "pablo send %d", "finish sending")
	}
	return Next{}
}

func (c triage) forFlag(flag task.Flag) Next {
	switch flag.Kind {
	case task.FlagQuestion:
		return c.step(Blocking, NextTell, "pablo tell %d -m TEXT", fmt.Sprintf("answer %s's question", c.question(true).By))
	case task.FlagConsent:
		what := c.question(false).What
		if asked := c.view.Asked(); len(asked) > 0 {
			what = c.view.Describe(asked[0])
		}
		return c.step(Blocking, NextApprove, "pablo approve %d", "let pablo "+what)
	case task.FlagSession:
		return c.step(Blocking, NextSession, "pablo open %d", "end your session, so that the work can land")
	case task.FlagUnanswered, task.FlagLateFeedback:
		if c.State == task.TestingFailed && slices.Contains(c.Fixes, lifecycle.FixQA) { // a tester's comment is answered by the fix
			return c.forQA()
		}
		return c.answer()
	case task.FlagNewCommits:
		return Next{Rank: Blocking, Kind: NextFollow, Text: "go on to the new commits", Command: c.view.ReviewCommand()}
	case task.FlagRunFailed:
		return c.step(Broken, NextRead, "pablo show %d", fmt.Sprintf("see why %s failed", c.FailedRuns[0].Name))
	case task.FlagWorkAside: // before the step that it was done for, which would only have it done again
		return c.step(Blocking, NextRead, "pablo show %d", "take in the work that did not land")
	case task.FlagEffectFailed:
		return c.step(Broken, NextRead, "pablo show %d", "see what pablo could not do")
	case task.FlagConflict:
		return c.step(Broken, NextSync, "pablo sync %d --apply", "resolve the conflicts with "+string(c.base()))
	case task.FlagQAFailed:
		if slices.Contains(c.Fixes, lifecycle.FixQA) {
			return c.forQA()
		}
		return c.step(Broken, NextRead, "pablo show %d", "see what QA found")
	case task.FlagEjected:
		return c.step(Broken, NextMerge, "pablo merge %d --auto", "put it back in the "+c.Words().Queue)
	case task.FlagCIStuck:
		return c.forCI()
	case task.FlagPullClosed:
		return c.step(Broken, NextClose, "pablo close %d", "close it, as its "+c.Words().Pull+" is")
	case task.FlagUnknownState:
		return c.step(Broken, NextMove, "pablo move %d STATE", "move it to a state in the table")
	case task.FlagMergeBlocked:
		return c.forBlocker(c.blockerOf(flag))
	case task.FlagReadyToMerge:
		return c.step(NearlyDone, NextMerge, "pablo merge %d", "merge")
	case task.FlagHeld:
		if i := slices.IndexFunc(c.Effects, func(e task.Effect) bool { return e.Consent == task.ConsentNever }); i >= 0 {
			return c.step(NearlyDone, NextDismiss, "pablo dismiss %d", c.view.Describe(c.Effects[i])+" yourself")
		}
		return c.step(NearlyDone, NextReady, "pablo ready %d", "mark it ready for review")
	case task.FlagWorkKept:
		return c.step(NearlyDone, NextClose, "pablo close %d --force", "save and remove the work that was kept")
	case task.FlagNoReview:
		return Next{Rank: NearlyDone, Kind: NextRemind, Text: "remind your reviewers", Command: "pablo prs"}
	}
	return c.step(Broken, NextRead, "pablo show %d", "see why it is flagged")
}

// question is the first open one, of an agent's or of pablo's.
func (c triage) question(byAgent bool) task.Question {
	for _, q := range c.Questions {
		if q.Consent == task.ConsentAsked && (q.By != "") == byAgent {
			return q
		}
	}
	return task.Question{}
}

func (c triage) base() task.Branch {
	if c.HasOpenPR() {
		return c.PR.Base
	}
	return c.Base
}

// answer names what waits for an answer, and who has written it. A review's own text goes with its threads.
func (c triage) answer() Next {
	var threads, comments int
	var authors []string
	from := func(author task.Account) { authors = lists.Union(authors, author.String()) }
	for _, remark := range c.view.Unanswered() {
		from(remark.Author)
		if remark.Place != "" {
			threads++
		} else if remark.Review == "" {
			comments++
		}
	}
	if len(authors) == 0 && c.PR != nil {
		for _, review := range c.PR.Reviews {
			if slices.Contains(c.Cause.Reviews, review.ID) && review.State != task.ReviewApproved || slices.Contains(c.Reviews.Feedback, review) {
				from(review.Author)
			}
		}
	}
	what := "the review"
	switch {
	case threads > 0 && comments > 0:
		what = english.Count(threads, "thread") + " and " + english.Count(comments, "comment")
	case threads > 0:
		what = english.Count(threads, "thread")
	case comments > 0:
		what = english.Count(comments, "comment")
	}
	if len(authors) > 0 {
		what += " from " + english.Some(authors)
	}
	if c.OnlyWatched() || c.view.Rules.NoBuilder { // no agent can work on the branch
		return c.step(Blocking, NextReply, "pablo threads %d", "answer "+what)
	}
	return c.step(Blocking, NextAnswer, "pablo run address %d", "answer "+what).by(lifecycle.FixFeedback)
}

func (c triage) forCI() Next {
	switch broken := c.Checks.Broken(); {
	case c.onlyFlakes():
		return c.step(Broken, NextRerun, "pablo rerun %d", "re-run the flaky "+lifecycle.NameChecks(c.Checks.Failed))
	case len(c.Checks.Failed) > 0:
		return c.fix(lifecycle.FixCI, "pablo run fix %d", lifecycle.NameChecks(c.Checks.Failed))
	case len(broken) > 0: // cancelled
		return c.step(Broken, NextRerun, "pablo rerun %d", "re-run "+lifecycle.NameChecks(broken))
	}
	return c.step(Broken, NextRead, "pablo show %d", "see what holds up CI")
}

func (c triage) forBlocker(blocker lifecycle.Blocker) Next {
	switch blocker.Kind {
	case lifecycle.BlockedByCI:
		return c.forCI()
	case lifecycle.BlockedByBehind:
		return c.step(NearlyDone, NextSync, "pablo sync %d --apply", "rebase onto "+string(c.base()))
	case lifecycle.BlockedByParent:
		return c.step(NearlyDone, NextSync, "pablo sync %d --apply", "rebase it, since its base has merged")
	case lifecycle.BlockedByUnpushed:
		return c.sendCommits(NearlyDone)
	case lifecycle.BlockedByThreads:
		return c.step(NearlyDone, NextReply, "pablo threads %d", "resolve "+english.Count(len(c.PR.OpenThreads), "thread"))
	default:
		return c.step(Broken, NextRead, "pablo show %d", "see what blocks the merge")
	}
}

func (c triage) forQA() Next {
	if c.hasFix() {
		return c.sendCommits(Broken)
	}
	return c.fix(lifecycle.FixQA, "pablo run build %d", "what QA found")
}

// hasFix reports whether there are commits that the pull request lacks.
func (c triage) hasFix() bool {
	return c.HasOpenPR() && (c.Local.Uncounted || c.Local.Unpushed > 0 && c.Local.Tip != c.PR.Head)
}

func (c triage) sendCommits(rank Rank) Next {
	if c.Local.Uncounted {
		return c.step(rank, NextSend, "pablo send %d", "send the fix")
	}
	return c.step(rank, NextSend, "pablo send %d", "send "+english.Count(c.Local.Unpushed, "commit"))
}

func (c triage) forState() Next {
	if !c.view.StateIsYourTurn() {
		return Next{}
	}
	if c.IsReview() { // not by its state, whose name a team's table may also have
		return c.step(Blocking, NextReview, "pablo show %d", "review it for "+c.PR.Author.String())
	}
	switch c.State {
	case task.InProgress:
		return c.ownWork()
	case task.RequestChanges:
		if c.hasFix() && len(c.view.Unanswered()) == 0 {
			return c.sendCommits(Blocking)
		}
		return c.answer()
	case task.CIRed:
		switch {
		case c.hasFix():
			return c.sendCommits(Broken)
		case c.CI.Verdict == task.Pending || len(c.CI.Reruns) > 0: // a fix or a re-run is being checked
			return Next{}
		}
		return c.forCI()
	case task.TestingFailed:
		return c.forQA()
	default:
		return c.step(NearlyDone, NextMove, "pablo move %d STATE", "move it on from "+c.StateName)
	}
}

func (c triage) ownWork() Next {
	switch run := c.LastRun; {
	case c.Session != nil:
		return c.step(Unfinished, NextSession, "pablo open %d", fmt.Sprintf("go back to %s, which waits for you", c.Session.Harness))
	case c.PR == nil && run != nil && run.Name == task.TaskAnalyst && run.Status == task.RunDone && !c.view.Rules.NoBuilder:
		return c.step(Unfinished, NextBuild, "pablo run build %d", "build it from the analysis").by(lifecycle.FixFresh)
	}
	return c.step(Unfinished, NextDraft, "pablo draft %d -m MESSAGE", "finish it and hand it over")
}
