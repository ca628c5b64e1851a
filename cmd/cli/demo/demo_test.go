package demo

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"pablo/adapters/config"
	"pablo/adapters/machine/files"
	"pablo/adapters/machine/shell"
	"pablo/core/command"
	"pablo/core/engine"
	"pablo/core/git"
	"pablo/core/handover"
	"pablo/core/intake"
	"pablo/core/ledger"
	"pablo/core/lifecycle"
	"pablo/core/lookup"
	"pablo/core/query"
	"pablo/core/task"
	"pablo/store"
)

// visit is an open demo, with the test in the place of the cockpit and its user.
type visit struct {
	*Demo
	t *testing.T
}

func open(t *testing.T) visit {
	t.Helper()
	if testing.Short() {
		t.Skip("building the morning is slow")
	}
	t.Parallel()
	d, err := New(t.Context())
	v := visit{d, t}
	v.must(err)
	t.Cleanup(func() { v.must(d.Close()) })
	paths, err := config.Locate(func(name string) string { return map[string]string{"PABLO_HOME": d.Home()}[name] })
	v.must(err)
	disk := files.New(paths.State)
	d.Simulate(paths, &engine.Ports{Store: store.New(paths.State), Locks: store.NewLocks(paths.State), Files: disk, RunFiles: disk, Shell: shell.Shell{}})
	v.must(d.Open(t.Context()))
	d.clock.hurried.Store(true)
	return v
}

func (v visit) must(err error) {
	v.t.Helper()
	if err != nil {
		v.t.Fatal(err)
	}
}

func (v visit) did(outcome ledger.Outcome, err error) task.ID {
	v.t.Helper()
	v.must(err)
	return outcome.Task.ID
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// watch lets the morning go by until nobody has anything left to do.
func (v visit) watch() {
	v.t.Helper()
	v.must(v.supervisors.Wait())
	v.must(v.hurriedly(v.git, v.passTime))
}

func (v visit) passTime() error {
	const stride, quietTurns = 30 * time.Second, 4
	for turn, quiet := 0, 0; quiet < quietTurns; turn++ {
		if turn == mostSteps {
			return errors.New("the morning never ends")
		}
		before := v.actionsPlayed()
		v.clock.skip(stride)
		if err := errors.Join(v.tick(v.t.Context()), v.poll(v.t.Context(), ""), v.supervisors.Wait()); err != nil {
			return err
		}
		quiet++
		if v.actionsPlayed() > before {
			quiet = 0
		}
	}
	return nil
}

func (v visit) actionsPlayed() (n int) {
	for _, p := range v.progress {
		for _, played := range p.played {
			if played {
				n++
			}
		}
	}
	return n
}

func (v visit) snapshot() query.Snapshot {
	snapshot, err := v.engine.Snapshot(v.t.Context(), query.Filter{})
	v.must(err)
	return snapshot
}

// board gives each task as "label state: status".
func (v visit) board() (lines []string) {
	for _, card := range v.snapshot().Board.Cards() {
		lines = append(lines, card.Label()+" "+string(card.State)+": "+card.Status().Text)
	}
	return lines
}

func (v visit) id(name string) task.ID {
	v.t.Helper()
	found, err := v.engine.Resolve(v.t.Context(), name, lookup.Where{})
	v.must(err)
	return found.ID
}

func (v visit) detail(id task.ID) query.Detail {
	detail, err := v.engine.Detail(v.t.Context(), id)
	v.must(err)
	return detail
}

func (v visit) states(id task.ID) string {
	var states []string
	for _, transition := range v.detail(id).History {
		if transition.To != task.ReadyToReview {
			states = append(states, string(transition.To))
		}
	}
	return strings.Join(states, " ")
}

func (v visit) draft(id task.ID) {
	v.t.Helper()
	v.did(v.engine.Draft(v.t.Context(), id, handover.Request{Message: "Hand it over"}))
}

// tell waits for the agent's answer.
func (v visit) tell(name, words string) query.RunView {
	v.t.Helper()
	_, _, err := v.engine.Tell(v.t.Context(), v.id(name), 0, words)
	v.must(errors.Join(err, v.supervisors.Wait()))
	runs := v.detail(v.id(name)).Runs
	return runs[len(runs)-1]
}

func TestTheMorningUnfoldsAndThenTheWorldAnswersTheUser(t *testing.T) {
	v := open(t)
	unfoldsByItself(t, v)
	answersTheUser(t, v)
	reviewsAColleague(t, v)
}

func unfoldsByItself(t *testing.T, v visit) {
	v.must(v.supervisors.Wait()) // the workflow that begins with the morning
	equal(t, "the task whose planner asks", v.detail(v.id("SHOP-238")).Status().Text, "has a question")
	v.tell("SHOP-238", "In minutes.")
	equal(t, "the board at first", v.board(), []string{
		"SHOP-231 in-progress: analysis ready",
		"SHOP-238 in-progress: sdlc done",
		"SHOP-204 waiting: parked from in-progress",
		"DEPOT-88 draft: waiting for CI",
		"DEPOT-81 ci-red: diagnosis ready",
		"SHOP-219 waiting-review: no review yet",
		"DEPOT-74 waiting-review: no review yet",
		"6 needs-testing: with QA",
		"SHOP-212 needs-testing: with QA",
		"DEPOT-79 request-changes: summary ready",
	})
	equal(t, "the items in the inbox", len(v.snapshot().Inbox.Items), 4)
	retry, paging, banner := v.id("DEPOT-88"), v.id("DEPOT-74"), v.detail(6)

	v.watch()
	equal(t, "what is left for the user", v.board(), []string{
		"SHOP-231 in-progress: analysis ready",
		"SHOP-238 in-progress: sdlc done",
		"SHOP-204 waiting: parked from in-progress",
		"DEPOT-81 ci-red: diagnosis ready",
		"DEPOT-79 request-changes: summary ready",
		"SHOP-212 testing-failed: diagnosis ready",
	})
	equal(t, "the life with every setback", v.states(retry), "in-progress draft ci-red waiting-review request-changes "+
		"draft waiting-review needs-testing testing-failed draft waiting-review needs-testing closed")
	if alerted := v.detail(paging).Attention.Alerted; !slices.ContainsFunc(alerted, func(e task.Evidence) bool { return strings.HasPrefix(string(e), "conflict:") }) {
		t.Errorf("no conflict was flagged: %v", alerted)
	}
	if _, err := os.Stat(banner.Worktree); !os.IsNotExist(err) {
		t.Errorf("a merged task's worktree is still there: %v", err)
	}
	runs, err := v.engine.Runs(t.Context(), query.RunFilter{})
	v.must(err)
	for _, run := range runs {
		ownReport := strings.Contains(run.Report, "\n## ") || run.Name == "sdlc" && strings.Contains(run.Report, "took 8 turns")
		ownReport = ownReport || run.Name == "address" && strings.Contains(run.Report, "Good catch")
		if run.Status != task.RunDone || run.Usage.Cost == 0 || !ownReport {
			t.Errorf("%s on %s is %s with no report of its own: %s", run.Name, run.Label, run.Status, run.Report)
		}
	}
}

func answersTheUser(t *testing.T, v visit) {
	ctx, shop := t.Context(), lookup.Where{Project: "shop"}
	fresh := []task.ID{v.did(v.engine.Start(ctx, intake.StartRequest{Text: "Sell teapots, at last", Where: shop}))}
	for _, item := range v.snapshot().Inbox.Items {
		if item.Pull != nil {
			v.did(v.engine.Adopt(ctx, intake.AdoptRequest{Text: item.Pull.URL}))
		} else {
			fresh = append(fresh, v.did(v.engine.Start(ctx, intake.StartRequest{Text: item.Issue.URL})))
		}
	}
	if answer := v.tell("SHOP-231", "Which file?").Report; !strings.Contains(answer, "You wrote “Which file?”") {
		t.Errorf("the analyst has answered %q", answer)
	}
	v.tell("SHOP-238", "Mind the green teas")
	if change, err := v.engine.Change(ctx, v.id("SHOP-238"), "", func(query.Change) {}); !strings.Contains(fmt.Sprint(change.Files), "+// Mind the green teas") {
		t.Errorf("the builder's further pass has left %v: %v", change.Files, err)
	}
	v.did(v.engine.Resume(ctx, v.id("SHOP-204")))
	v.did(v.engine.Rerun(ctx, v.id("DEPOT-81")))
	v.watch()

	for _, id := range fresh {
		equal(t, "a new task's status", v.detail(id).Status().Text, "analysis ready")
	}
	v.takesARound("DEPOT-79", lifecycle.FixFeedback, "+\tif grams < 0 ||", 5)
	v.takesARound("SHOP-212", lifecycle.FixQA, "+ 50) / 100", 0)
	v.fix(fresh[1], lifecycle.FixFresh)
	if report := v.detail(fresh[1]).Runs[1].Report; !strings.HasPrefix(report, "Fast-forwarded") {
		t.Errorf("a fresh task's build has not landed: %s", report)
	}
	for _, card := range v.snapshot().Board.Cards() {
		if card.State != task.Draft {
			v.draft(card.ID)
		}
	}
	v.watch()
	equal(t, "the board once all is drafted", v.board(), nil)
	equal(t, "the life of a task of the user's own", v.states(fresh[0]), "in-progress draft waiting-review needs-testing closed")
	inbox, err := v.engine.RefreshInbox(ctx, "")
	v.must(err)
	equal(t, "the items left in the inbox", len(inbox.Items), 0)
}

func (v visit) fix(id task.ID, want lifecycle.Fix) {
	v.t.Helper()
	equal(v.t, "the fitting fix", v.detail(id).Fixes[0], want)
	_, err := v.engine.Fix(v.t.Context(), id, command.FixRequest{Fix: want})
	v.must(errors.Join(err, v.supervisors.Wait()))
}

func (v visit) takesARound(name string, fix lifecycle.Fix, change string, drafts int) {
	v.t.Helper()
	id := v.id(name)
	v.fix(id, fix)
	plan, err := v.engine.PlanSend(v.t.Context(), id)
	v.must(err)
	equal(v.t, "the drafts of "+name, len(plan.Drafts), drafts)
	equal(v.t, "whether its diff has "+change, strings.Contains(plan.Diff, change), true)
	v.did(v.engine.Send(v.t.Context(), plan))
	equal(v.t, "its state once it is sent", v.detail(id).State, task.Draft)
}

func TestAConflictIsFixedWithAnInstruction(t *testing.T) {
	v := open(t)
	ctx, id := t.Context(), v.id("DEPOT-74")
	s, err := v.situation(ctx, id)
	v.must(err)
	v.must(errors.Join(s.overtake(ctx), v.poll(ctx, "depot")))
	_, err = v.engine.Fix(ctx, id, command.FixRequest{Fix: lifecycle.FixConflict, Instruction: "Keep the copy"})
	v.must(errors.Join(err, v.supervisors.Wait()))
	runs := v.detail(id).Runs
	run := runs[len(runs)-1]
	equal(t, "the resolver's run", []string{string(run.Name), string(run.Status), run.Error}, []string{string(task.Resolver), "done", ""})
	equal(t, "what it was told", []string{run.Messages[0].Text, string(run.Messages[0].To)}, []string{"Keep the copy", string(task.Resolver)})
}

func reviewsAColleague(t *testing.T, v visit) {
	ctx := t.Context()
	id := v.did(v.engine.Review(ctx, intake.ReviewRequest{Text: v.snapshot().Board.Requests[0].Pull.URL}))
	send := func(verdict task.ReviewState) {
		plan, err := v.engine.PlanSend(ctx, id)
		v.must(err)
		plan.Review.Verdict = verdict
		v.did(v.engine.Send(ctx, plan))
		v.watch()
	}
	v.did(v.engine.KeepDraft(ctx, id, task.DraftComment{Path: "prices/cache.go", Line: 16, Text: "Expire this."}))
	send(task.ReviewChangesRequested)
	equal(t, "the files that changed after the review", v.detail(id).Reviewing.Changes.Files, []string{"prices/cache.go"})
	send(task.ReviewApproved)
	equal(t, "the life of a review", v.states(id), "reviewing reviewed reviewing reviewed closed")
}

func TestTheStoryNeverFightsTheUser(t *testing.T) {
	v := open(t)
	ctx := t.Context()
	parked, movedBack, movedOn, closed, edited := v.id("6"), v.id("SHOP-219"), v.id("DEPOT-74"), v.id("SHOP-212"), v.id("DEPOT-88")
	v.did(v.engine.Park(ctx, parked))
	v.did(v.engine.Move(ctx, movedBack, task.InProgress))
	v.did(v.engine.Move(ctx, movedOn, task.NeedsTesting))
	v.did(v.engine.Close(ctx, closed, false))
	own := filepath.Join(v.detail(edited).Worktree, "courier", "label.go")
	v.must(os.WriteFile(own, []byte("package mine\n"), 0o600))
	v.watch()

	for id, state := range map[task.ID]task.State{parked: task.Waiting, movedBack: task.InProgress, movedOn: task.NeedsTesting, closed: task.Closed, edited: task.CIRed} {
		detail := v.detail(id)
		equal(t, "the state of "+detail.Label(), detail.State, state)
		equal(t, "the pull request of "+detail.Label(), detail.PR.State, task.PullOpen)
	}
	content, err := os.ReadFile(own)
	v.must(err)
	equal(t, "the user's own edit", string(content), "package mine\n")

	v.did(v.engine.Resume(ctx, parked))
	v.draft(edited)
	v.watch()
	for _, id := range []task.ID{parked, edited} {
		equal(t, "the state once the user has handed it back", v.detail(id).State, task.Closed)
	}
}

func TestTheShortcutsAgreeWithGit(t *testing.T) {
	v := open(t)
	v.must(v.supervisors.Wait())
	ctx, handedOver := t.Context(), v.detail(v.id("DEPOT-74"))
	clone, remote := handedOver.Clone, handedOver.Remotes.Upstream
	answers := func(git engine.Git) []any {
		location, locateErr := git.Locate(ctx, clone)
		remotes, remotesErr := git.Remotes(ctx, clone, task.Repo{})
		local, localErr := git.Branches(ctx, clone)
		listed, listErr := git.RemoteBranches(ctx, clone, remote)
		tracked, trackedErr := git.Tracking(ctx, clone, remote, handedOver.Branch)
		fetched, fetchErr := git.Fetch(ctx, clone, remote, handedOver.Base)
		_, missing := git.Fetch(ctx, clone, remote, "no-such-branch")
		v.must(errors.Join(locateErr, remotesErr, localErr, listErr, trackedErr, fetchErr))
		return []any{location, remotes, local, listed, tracked, fetched, missing.Error()}
	}
	want := answers(v.git.Client)
	equal(t, "the answers", answers(v.git), want)
	_, err := v.git.Run(ctx, clone, "pack-refs", "--all")
	v.must(err)
	equal(t, "the answers once the refs are packed", answers(v.git), want)

	status, err := v.git.Status(ctx, handedOver.Worktree)
	v.must(err)
	equal(t, "a worktree of the past", status, git.Status{Branch: handedOver.Branch, Head: handedOver.PR.Head})
	upstream, err := v.git.Run(ctx, handedOver.Worktree, "rev-parse", "@{upstream}")
	v.must(err)
	equal(t, "its upstream", task.SHA(upstream), status.Head)
}

func TestEveryEditFindsItsPlace(t *testing.T) {
	t.Parallel()
	projects, err := readStory()
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range projects {
		editor := map[string]*plot{}
		for _, plot := range p.Plots {
			for _, r := range plot.Rounds {
				for _, e := range r.Edits {
					if other := editor[e.File]; other != nil && other != plot {
						t.Errorf("both %q and %q edit %s", other.Title, plot.Title, e.File)
					}
					if !strings.Contains(p.Files[e.File], e.Old) {
						t.Errorf("%q: %s has no %q", r.Message, e.File, e.Old)
					}
					editor[e.File], p.Files[e.File] = plot, e.apply(p.Files[e.File])
				}
			}
		}
	}
}
