package simulation

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"pablo/core/engine"
	"pablo/core/forge"
	"pablo/core/forge/asuser"
	"pablo/core/git"
	"pablo/core/lifecycle"
	"pablo/core/storage"
	"pablo/core/task"
	"pablo/core/workflow"
)

const speaksOnce promise = "never speaks twice or unasked"

const (
	sending  role = "send"
	replying role = "reply"
)

// speech is all that has been said in the user's name. Each text is written only once, so its words tell it apart.
type speech struct {
	// said has the pull request that each text is on. A draft that outlives one may be sent to its replacement.
	said map[string]*pull
	// underWay are requests that got no reply, and that the forge may yet carry out.
	underWay []func()
}

// mandate is what the user has seen and told one process to do.
type mandate struct {
	drafts []task.DraftComment
	// after is the commit that must be pushed first.
	after task.SHA
}

func (w *world) newComment(by task.Login, body string) task.Comment {
	return task.Comment{ID: task.CommentID(fmt.Sprint("comment-", w.nextSerial())), Author: task.Account{Login: by}, At: w.stamp(), Body: body}
}

func (pr *pull) talk() *task.Discussion {
	if pr.Discussion == nil {
		pr.Discussion = &task.Discussion{}
	}
	return pr.Discussion
}

func (pr *pull) thread(id task.ThreadID) *task.Thread {
	return &pr.talk().Threads[slices.IndexFunc(pr.talk().Threads, func(thread task.Thread) bool { return thread.ID == id })]
}

func shortID(id task.ThreadID) task.ShortID {
	return task.NewShortID(string(id), func(task.ShortID) bool { return false })
}

func (w *world) openThread(pr *pull, line int, first task.Comment) {
	thread := task.Thread{ID: task.ThreadID(fmt.Sprint("thread-", w.nextSerial())), Path: "cart.go", Line: line, Comments: []task.Comment{first}}
	pr.talk().Threads = append(pr.talk().Threads, thread)
}

// remark is a reviewer writing somewhere.
func (w *world) remark(pr *pull) {
	comment, talk := w.newComment("reviewer-a", "Why so?"), pr.talk()
	switch {
	case w.chance(200):
		talk.Comments = append(talk.Comments, comment)
	case len(talk.Threads) > 0 && w.chance(500):
		thread := &talk.Threads[w.dice.IntN(len(talk.Threads))]
		thread.Comments = append(thread.Comments, comment)
	default:
		w.openThread(pr, 1, comment)
	}
	w.logf("a reviewer writes %s", comment.ID)
	w.touch(pr)
}

// answer is the user writing, and sending once or twice, while a reviewer may be at it too.
func (w *world) answer(pr *pull) {
	owners := where(w.model.tasks, func(t *tracked) bool { return t.stored.Open() && t.stored.PR != nil && t.stored.PR.Ref == pr.Ref })
	if len(owners) == 0 {
		return
	}
	id := owners[0].stored.ID
	if pr.Discussion == nil {
		w.remark(pr)
	}
	if tree := w.repo.worktreeAt(owners[0].stored.Worktree); tree != nil && tree.free() && (tree.dirty != 0 || w.chance(400)) {
		tree.dirty |= w.repo.edit()
		w.repo.commitAll(tree)
	}
	w.write(id)
	w.run(pick(w, mostSteps, mostSteps, w.dice.IntN(24)))
	for range pick(w, 0, 1, 2, 2) {
		w.send(id)
		w.run(pick(w, mostSteps, w.dice.IntN(60)))
		if w.chance(200) {
			w.remark(pr)
		}
	}
}

// spawnSpeaker starts a command that may come by a mandate.
func (w *world) spawnSpeaker(what intent, work func(context.Context, *engine.Engine, *process) error) {
	var p *process
	w.spawn(what, func(ctx context.Context, e *engine.Engine) error { return work(ctx, e, p) })
	p = w.processes[len(w.processes)-1]
}

func (w *world) write(id task.ID) {
	text, choice, resolve, atOnce := fmt.Sprint("answer ", w.nextSerial()), w.dice.IntN(100), w.chance(500), w.chance(250)
	w.spawnSpeaker(intent{role: replying, task: id}, func(ctx context.Context, e *engine.Engine, p *process) error {
		threads, err := e.FreshThreads(ctx, id)
		if err != nil {
			return err
		}
		draft := task.DraftComment{Text: text}
		switch {
		case choice < 15:
			draft.Path, draft.Line = "cart.go", 1
		case choice >= 30 && len(threads) > 0:
			draft = threads[choice%len(threads)].Reply(text, resolve)
		}
		if !atOnce {
			_, err = e.KeepDraft(ctx, id, draft)
			return err
		}
		p.mandate.drafts = []task.DraftComment{draft}
		_, err = e.Reply(ctx, id, draft)
		return err
	})
}

func (w *world) send(id task.ID) {
	w.spawnSpeaker(intent{role: sending, task: id}, func(ctx context.Context, e *engine.Engine, p *process) error {
		plan, err := e.PlanSend(ctx, id)
		if err != nil {
			return err
		}
		for _, thread := range plan.Drafts {
			if thread.Held == "" {
				p.mandate.drafts = append(p.mandate.drafts, *thread.Draft)
			}
		}
		// From here on the model holds it to the rules of the command that it is to end as.
		switch plan.Then {
		case lifecycle.NextRound:
			p.role, p.to, p.head, p.mandate.after = drafting, task.Draft, plan.Head, plan.Head
		case lifecycle.AskAgain:
			p.role, p.to = readying, task.ReadyToReview
		case lifecycle.KeepState:
		}
		_, err = e.Send(ctx, plan)
		return err
	})
}

// speak is one write, which may be refused, lost on the way there or back, or carried out late.
func (f simForge) speak(known task.PullRequest, name string, texts []string, write func(*pull)) error {
	p, w, pr := f.p, f.p.world, f.pull(known.Ref)
	err := p.request(theForge, fmt.Sprint(name, texts))
	for _, text := range texts {
		asked := slices.ContainsFunc(p.mandate.drafts, func(draft task.DraftComment) bool { return draft.Text == text })
		w.require(asked, speaksOnce, "%s posts %q, which the user was not shown", p, text)
	}
	pushed := p.mandate.after == "" || slices.Contains(w.model.pushes[pr.Branch], p.mandate.after)
	w.require(pushed, speaksOnce, "%s speaks before %s is pushed", p, p.mandate.after)
	carryOut := func() {
		for _, text := range texts {
			w.require(w.speech.said[text] == nil, speaksOnce, "%q is posted twice", text)
			w.speech.said[text] = pr
		}
		write(pr)
		w.touch(pr)
	}
	switch {
	case err == nil:
		carryOut()
		return w.reply()
	case !errors.Is(err, errInjected):
		return &asuser.RefusedError{Err: err}
	case w.chance(500):
		w.speech.underWay = append(w.speech.underWay, carryOut)
	}
	return err
}

func (w *world) finishWrites() {
	for _, carryOut := range w.speech.underWay {
		w.logf("a write arrives LATE")
		carryOut()
	}
	w.speech.underWay = nil
}

func (f simForge) AwaitWrites(context.Context) error {
	f.p.enter("AwaitWrites")
	f.p.world.finishWrites()
	f.p.world.now = f.p.world.now.Add(longestLag)
	return nil
}

func (f simForge) Comment(_ context.Context, known task.PullRequest, body string) error {
	return f.speak(known, "Comment", []string{body}, func(pr *pull) {
		pr.talk().Comments = append(pr.talk().Comments, f.p.world.newComment(user, body))
	})
}

func (f simForge) Reply(_ context.Context, known task.PullRequest, id task.ThreadID, body string) (posted task.CommentID, _ error) {
	f.checkNothingNewer(known, id)
	err := f.speak(known, "Reply", []string{body}, func(pr *pull) {
		comment, thread := f.p.world.newComment(user, body), pr.thread(id)
		thread.Comments, posted = append(thread.Comments, comment), comment.ID
	})
	return posted, err
}

func (f simForge) Resolve(_ context.Context, known task.PullRequest, id task.ThreadID) error {
	draft := f.checkNothingNewer(known, id)
	f.p.world.require(draft.Resolve, speaksOnce, "%s resolves %s unasked", f.p, id)
	f.p.world.require(draft.Text == "" || f.p.world.speech.said[draft.Text] != nil, speaksOnce, "%s resolves %s without its reply", f.p, id)
	return f.speak(known, "Resolve", nil, func(pr *pull) { pr.thread(id).Resolved = true })
}

// checkNothingNewer holds a process to the thread as the forge last showed it. It returns the user's draft for that.
func (f simForge) checkNothingNewer(known task.PullRequest, id task.ThreadID) (draft task.DraftComment) {
	for _, asked := range f.p.mandate.drafts {
		if asked.ID == shortID(id) {
			draft = asked
		}
	}
	for _, thread := range f.p.pulls[f.pull(known.Ref)].Written().Threads {
		for _, comment := range thread.Comments {
			f.p.world.require(thread.ID != id || comment.Author.Login == user || slices.Contains(draft.Seen, comment.ID), speaksOnce,
				"%s goes on in %s, though the user has not seen %s", f.p, id, comment.ID)
		}
	}
	return draft
}

func (f simForge) Review(_ context.Context, known task.PullRequest, review asuser.Review) error {
	var texts []string
	for _, line := range review.Lines {
		texts = append(texts, line.Body)
	}
	return f.speak(known, "Review", texts, func(pr *pull) {
		for _, line := range review.Lines {
			f.p.world.openThread(pr, line.Line, f.p.world.newComment(user, line.Body))
		}
	})
}

func (simGit) ReadBlob(context.Context, string, workflow.Tree, string, int) (string, error) {
	return "package cart\n", nil
}

var speakingBugs = []bug{
	{"a try at posting is not remembered", speaksOnce, tampering(noTries)},
	{"a failed push is taken for done", speaksOnce, func(p *engine.Ports) { p.Git = pushNeverFails{p.Git} }},
	{"an effect comments on the pull request", speaksOnce, func(p *engine.Ports) { p.Forges[task.GitHub] = chatty{p.Forges[task.GitHub]} }},
}

func noTries(w storage.Writer) storage.Writer { return noTriesWriter{w} }

type noTriesWriter struct{ storage.Writer }

func (w noTriesWriter) PutDrafts(id task.ID, drafts []task.DraftComment) error {
	drafts = slices.Clone(drafts)
	for i := range drafts {
		drafts[i].Tried = false
	}
	return w.Writer.PutDrafts(id, drafts)
}

type pushNeverFails struct{ engine.Git }

func (g pushNeverFails) Push(ctx context.Context, push git.Push) error {
	_ = g.Git.Push(ctx, push)
	return nil
}

type chatty struct{ forge.Forge }

func (f chatty) RequestReviews(ctx context.Context, ref task.PullRef, _ []task.Login) error {
	return f.Forge.(asuser.Speaker).Comment(ctx, task.PullRequest{PullSummary: task.PullSummary{Ref: ref}}, "Please look again.")
}
