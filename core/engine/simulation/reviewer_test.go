package simulation

import (
	"context"
	"fmt"
	"io"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"pablo/core/engine"
	"pablo/core/forge"
	"pablo/core/forge/asuser"
	"pablo/core/git"
	"pablo/core/intake"
	"pablo/core/machine"
	"pablo/core/storage"
	"pablo/core/task"
)

const onlyReviews promise = "a reviewer runs and pushes nothing, and reviews what they saw"

const reviewing role = "review"

// colleagues is a world in which all pull requests are other people's, and the user is their reviewer.
type colleagues struct {
	*world
	// asked is when each last asked for the user's review.
	asked map[*pull]time.Time
}

func asReviewer(w *world, plant func(*engine.Ports)) colleagues {
	w.team.asks, w.team.focus, w.team.forks = false, onStates, false
	w.settings = w.team.settings()
	c := colleagues{w, map[*pull]time.Time{}}
	w.plant = func(ports *engine.Ports) {
		p := ports.Git.(simGit).p
		ports.Git, ports.Forges[task.GitHub] = theirGit{ports.Git.(simGit)}, theirForge{simForge{p: p}, c}
		ports.Shell, ports.Notifier = theirMachine{simMachine{p: p}}, theirMachine{simMachine{p: p}}
		if plant != nil {
			plant(ports)
		}
	}
	return c
}

func playReviewer(t *testing.T, seed uint64, plant func(*engine.Ports)) (w *world) {
	synctest.Test(t, func(*testing.T) {
		w = newWorld(seed, newMemoryStore())
		asReviewer(w, plant).play()
	})
	return w
}

func (c colleagues) play() {
	const turns = 40
	events := []func(*pull){c.begin, c.begin, c.comment, c.comment, c.submit, c.submit, c.pushMore, c.pushMore, c.ask, c.edit}
	for c.turn = 1; c.turn <= turns && c.broken == nil; c.turn++ {
		c.now = c.now.Add(c.upTo(time.Minute))
		switch open := where(c.pulls, (*pull).open); {
		case len(open) == 0 || len(open) == 1 && c.chance(50):
			c.open()
		case c.chance(300):
			c.poll()
		case c.chance(40):
			pick(c.world, c.merge, c.closePull)(pick(c.world, open...))
		default:
			pick(c.world, events...)(pick(c.world, open...))
		}
		c.run(pick(c.world, mostSteps, mostSteps, c.dice.IntN(40)))
	}
	if c.broken == nil {
		c.calmDown()
		c.checkEnd()
	}
	for len(c.processes) > 0 {
		c.kill(c.processes[0])
	}
}

func (c colleagues) open() {
	branch := task.Branch(fmt.Sprint("theirs-", c.nextSerial()))
	c.push(branch, c.repo.commit(c.repo.remote[trunk], 0))
	pr := c.openPull(branch, false)
	pr.Author, pr.Theirs, pr.User, pr.URL = task.Account{Login: colleague}, true, user, "https://forge.test/"+string(branch)
	pr.versions = nil
	c.ask(pr)
}

func (c colleagues) ask(pr *pull) {
	c.logf("%s asks for a review", pr.Ref)
	c.asked[pr] = c.stamp()
	c.touch(pr)
}

func (c colleagues) pushMore(pr *pull) {
	c.push(pr.Branch, c.repo.commit(pick(c.world, c.repo.remote[pr.Branch], c.repo.remote[trunk]), 0))
}

func (c colleagues) edit(*pull) {
	if trees := where(c.repo.worktrees, (*worktree).free); len(trees) > 0 {
		pick(c.world, trees...).dirty |= c.repo.edit()
	}
}

func (c colleagues) begin(pr *pull) {
	c.spawn(intent{role: reviewing}, func(ctx context.Context, e *engine.Engine) error {
		_, err := e.Review(ctx, intake.ReviewRequest{Text: strconv.Itoa(pr.Ref.Number)})
		return err
	})
}

func (c colleagues) tasks() (tasks []task.Task) {
	err := c.store.View(func(r storage.Reader) (err error) {
		tasks, err = r.Tasks()
		return err
	})
	c.require(err == nil, keepsRunning, "the store: %v", err)
	return tasks
}

func (c colleagues) taskOf(pr *pull) (id task.ID) {
	for _, t := range c.tasks() {
		if t.Open() && t.PR.Ref == pr.Ref {
			c.require(id == 0, actsOnce, "%s has two tasks", pr.Ref)
			id = t.ID
		}
	}
	return id
}

func (c colleagues) comment(pr *pull) { c.commentAt(c.taskOf(pr), "") }

func (c colleagues) commentAt(id task.ID, commit task.SHA) {
	draft := task.DraftComment{Path: "cart.go", Line: 1, Commit: commit, Text: fmt.Sprint("remark ", c.nextSerial())}
	c.spawn(intent{role: replying, task: id}, func(ctx context.Context, e *engine.Engine) error {
		_, err := e.Reply(ctx, id, draft)
		return err
	})
}

// submit is the user sending one review, perhaps again, or from two terminals.
func (c colleagues) submit(pr *pull) {
	c.drain()
	id, text := c.taskOf(pr), fmt.Sprint("verdict ", c.nextSerial())
	verdict := pick(c.world, task.ReviewApproved, task.ReviewChangesRequested, task.ReviewCommented)
	for range pick(c.world, 1, 2, 3) {
		c.sendReview(id, verdict, text)
		c.run(pick(c.world, mostSteps, c.dice.IntN(40)))
		if c.chance(200) {
			c.pushMore(pr)
		}
	}
	c.drain()
}

func (c colleagues) sendReview(id task.ID, verdict task.ReviewState, text string) {
	c.spawnSpeaker(intent{role: sending, task: id}, func(ctx context.Context, e *engine.Engine, p *process) error {
		plan, err := e.PlanSend(ctx, id)
		if err != nil {
			return err
		}
		plan.Review.Verdict, plan.Review.Text = verdict, text
		p.mandate.drafts = []task.DraftComment{{Verdict: verdict, Text: text, Commit: plan.Review.Commit}}
		for _, thread := range plan.Drafts {
			p.mandate.drafts = append(p.mandate.drafts, *thread.Draft)
		}
		_, err = e.Send(ctx, plan)
		return err
	})
}

func lastOwnReview(pr *pull) (at time.Time) {
	for _, review := range pr.Written().Reviews {
		at = review.At
	}
	return at
}

func (c colleagues) checkEnd() {
	for _, t := range c.tasks() {
		pr := c.pulls[t.PR.Ref.Number-1]
		want := task.Reviewed
		switch {
		case !pr.open():
			want = task.Closed
		case c.asked[pr].After(lastOwnReview(pr)):
			want = task.InReview
		}
		c.require(t.State == want, convergence, "task %d ends in %s, not %s", t.ID, t.State, want)
		follows := t.Reviewing.Head == pr.Head && c.repo.local[t.Branch] == pr.Head
		// A crash can leave a task with no worktree, and once its review is sent nothing needs one.
		unneeded := t.State == task.Reviewed && c.repo.local[t.Branch] == ""
		c.require(!pr.open() || follows || unneeded || t.Unsent.Drafts > 0 || t.Reviewing.Stuck != "", convergence, "the worktree of task %d is not at %s", t.ID, pr.Head)
	}
}

type theirForge struct {
	simForge
	colleagues colleagues
}

func (f theirForge) Probe(ctx context.Context, host task.Host, probes []forge.Probe) ([]task.Result[forge.Probed], error) {
	answers, err := f.simForge.Probe(ctx, host, probes)
	for i := range answers {
		for _, pr := range where(f.p.world.pulls, (*pull).open) {
			if asked := f.colleagues.asked[pr]; probes[i].Requests != nil && asked.After(lastOwnReview(pr)) {
				answers[i].Value.Requests = append(answers[i].Value.Requests, task.ReviewRequest{Pull: pr.PullSummary, Since: asked})
			}
		}
	}
	return answers, err
}

func (f theirForge) Review(_ context.Context, known task.PullRequest, review asuser.Review) error {
	w, texts := f.p.world, []string{review.Body}
	for _, line := range review.Lines {
		texts = append(texts, line.Body)
	}
	for _, draft := range f.p.mandate.drafts {
		w.require(draft.Commit == review.Commit, onlyReviews, "%s reviews %s, though %q is of %s", f.p, review.Commit, draft.Text, draft.Commit)
		w.require(draft.Verdict == "" || draft.Verdict == review.Verdict, speaksOnce, "%s sends the verdict %s unasked", f.p, review.Verdict)
	}
	return f.speak(known, "Review", texts, func(pr *pull) {
		written := task.Review{ID: task.ReviewID(fmt.Sprint("review-", w.nextSerial())), Author: task.Account{Login: user}, State: review.Verdict, At: w.stamp()}
		pr.Reviews = append(pr.Reviews, written)
		pr.talk().Reviews = append(pr.talk().Reviews, task.WrittenReview{Review: written, Body: review.Body, Commit: review.Commit})
		for _, line := range review.Lines {
			comment := w.newComment(user, line.Body)
			comment.Review = written.ID
			w.openThread(pr, line.Line, comment)
		}
	})
}

type theirGit struct{ simGit }

func (g theirGit) Push(_ context.Context, push git.Push) error {
	g.p.world.require(false, onlyReviews, "%s pushes %s", g.p, push.Branch)
	return nil
}

func (g theirGit) AddWorktree(ctx context.Context, wanted git.NewWorktree) error {
	g.p.world.require(wanted.Untrusted, onlyReviews, "%s lets hooks run in %s", g.p, wanted.Path)
	return g.simGit.AddWorktree(ctx, wanted)
}

func (g theirGit) OnSameBase(_ context.Context, _ string, _, old, _ task.SHA) (task.SHA, error) {
	return old, g.p.try("OnSameBase")
}

func (g theirGit) Patch(context.Context, string, task.SHA, task.SHA, io.Writer) error {
	return g.p.try("Patch")
}

type theirMachine struct{ simMachine }

func (m theirMachine) Run(_ context.Context, script machine.Script) error {
	m.p.world.require(false, onlyReviews, "%s runs %s in a stranger's code", m.p, script.Text)
	return nil
}

func (theirMachine) Notify(context.Context, machine.NotifySettings, machine.Alert) error { return nil }

func TestSeedsOfReviewing(t *testing.T) {
	t.Parallel()
	eachSeed(t, func(t *testing.T, seed uint64) *world { return playReviewer(t, seed, nil) })
}

func TestSeedsTakeEveryWayThroughAReview(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes many seeds")
	}
	t.Parallel()
	meetAll(t, []string{"is asked for again", "moved the worktree", "at an earlier try", "was merged into"}, func(seed uint64) *world { return playReviewer(t, seed, nil) })
}

func TestPlantedBugsOfReviewingAreCaught(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes many seeds")
	}
	t.Parallel()
	for _, b := range []bug{
		{"a try at a review is not remembered", speaksOnce, tampering(noTries)},
		{"a stranger's code is trusted", onlyReviews, forgetting(func(t *task.Task) { t.Untrusted = false })},
		{"a review is of whatever the head is by then", onlyReviews, func(p *engine.Ports) { p.Forges[task.GitHub] = reviewsHead{p.Forges[task.GitHub].(theirForge)} }},
		{"a new request is not remembered", convergence, forgetting(func(t *task.Task) { t.Reviewing.Last.At = t.Reviewing.Last.At.AddDate(1, 0, 0) })},
	} {
		caught := false
		for seed := uint64(1); seed <= mostSeeds && !caught; seed++ {
			broken := playReviewer(t, seed, b.plant).broken
			caught = broken != nil && broken.promise == b.breaks
		}
		if !caught {
			t.Errorf("%s, and none of %d seeds breaks %q", b.name, mostSeeds, b.breaks)
		}
	}
}

type reviewsHead struct{ theirForge }

func (f reviewsHead) Review(ctx context.Context, known task.PullRequest, review asuser.Review) error {
	review.Commit = known.Head
	return f.theirForge.Review(ctx, known, review)
}

// reviewed holds a reviewer's task to the rules of any other for its runs and its reasons.
func (m *model) reviewed(p *process, stored task.Task, c commit) {
	p.acting = &tracked{stay: &stay{}}
	for _, move := range c.transitions[stored.ID] {
		m.world.logf("%s MOVES task %d: %s → %s, by %s: %s", p, stored.ID, move.From, move.To, move.By, move.Why)
		m.world.require(move.Why != "", saysWhy, "a move to %s has no reason", move.To)
		if move.To == task.InReview {
			m.guidesOwed++
		}
	}
	for _, run := range c.runs {
		if int(run.ID) > len(m.lastRuns) && run.Task == stored.ID {
			m.guidesOwed--
			m.world.require(run.Name == task.ReviewGuide, onlyReviews, "%s runs in a stranger's code", run.Name)
			m.world.require(m.guidesOwed >= 0, actsOnce, "task %d gets a second guide for one turn", stored.ID)
		}
	}
}

func TestAReviewThatItsCommentsHoldAtAnOldCommitIsSentOnce(t *testing.T) {
	t.Parallel()
	scene(t, func(w *world) {
		c := asReviewer(w, nil)
		c.open()
		pr := c.pulls[0]
		c.begin(pr)
		c.drain()
		old := pr.Head
		c.pushMore(pr)
		c.follow(pr)
		c.pollAndWait()
		c.begin(pr)
		c.drain()
		c.require(c.tasks()[0].Reviewing.Seen == pr.Head, convergence, "the user has not been shown %s", pr.Head)
		// They write on the diff that another terminal still shows.
		c.commentAt(1, old)
		c.drain()
		for range 2 {
			c.sendReview(1, task.ReviewApproved, "Fine.")
			c.drain()
		}
		reviews := pr.Written().Reviews
		c.require(len(reviews) == 1 && reviews[0].Commit == old, speaksOnce, "the reviews are %+v", reviews)
	})
}

func TestAReviewThatWasFoundOnTheForgeIsNotSentAgainWhenThatLags(t *testing.T) {
	t.Parallel()
	for steps, cutOff := 0, true; cutOff && !t.Failed(); steps++ {
		scene(t, func(w *world) {
			c := asReviewer(w, nil)
			c.open()
			pr := c.pulls[0]
			c.begin(pr)
			c.drain()
			c.sendReview(1, task.ReviewApproved, "Fine.")
			for len(pr.Reviews) == 0 && c.step() {
				continue
			}
			c.kill(c.last)
			c.sendReview(1, task.ReviewApproved, "Fine.")
			finder := c.processes[0]
			if cutOff = !c.run(steps); cutOff {
				c.kill(finder)
			}
			c.odds.stale = 1000
			c.sendReview(1, task.ReviewApproved, "Fine.")
			c.drain()
			c.require(len(pr.Reviews) == 1, speaksOnce, "the reviews are %+v", pr.Reviews)
		})
	}
}
