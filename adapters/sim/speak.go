package sim

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"pablo/core/fault"
	"pablo/core/forge/asuser"
	"pablo/core/task"
	"pablo/core/text"
)

var _ asuser.Speaker = simForge{}

// speak makes one write. An injected fault comes before it, and leaves its outcome open.
func (f simForge) speak(ctx context.Context, call Call, pull task.PullRequest, write func(*Pull) error) error {
	_, err := f.onPull(ctx, call, pull.Ref, func(p *Pull) error {
		if err := write(p); err != nil {
			return &asuser.RefusedError{Err: err}
		}
		return nil
	})
	return err
}

func (f simForge) Comment(ctx context.Context, pull task.PullRequest, body string) error {
	return f.speak(ctx, "Comment", pull, func(p *Pull) error {
		p.comment(User, body)
		return nil
	})
}

func (f simForge) Reply(ctx context.Context, pull task.PullRequest, thread task.ThreadID, body string) (id task.CommentID, _ error) {
	err := f.speak(ctx, "Reply", pull, func(p *Pull) (err error) {
		id, err = p.reply(thread, User, body)
		return err
	})
	return id, err
}

func (f simForge) Resolve(ctx context.Context, pull task.PullRequest, id task.ThreadID) error {
	return f.speak(ctx, "Resolve", pull, func(p *Pull) error {
		thread, err := p.thread(id)
		if err == nil {
			thread.Resolved = true
			p.touch()
		}
		return err
	})
}

func (f simForge) Review(ctx context.Context, pull task.PullRequest, review asuser.Review) error {
	return f.speak(ctx, "Review", pull, func(p *Pull) error {
		if !p.facts.Theirs && review.Verdict != task.ReviewCommented {
			return fmt.Errorf("%s is your own, so you can only comment on it", p.Ref)
		}
		remarks := make([]Remark, len(review.Lines))
		for i, line := range review.Lines {
			remarks[i] = Remark{Path: line.Path, Line: line.Line, OnBase: line.OnBase, Body: line.Body}
		}
		p.review(User, review.Verdict, review.Body, remarks...)
		last := &p.reviews[len(p.reviews)-1]
		last.Commit = cmp.Or(review.Commit, last.Commit)
		return nil
	})
}

// AwaitWrites has nothing to wait for, since a write here is over when its call is.
func (simForge) AwaitWrites(context.Context) error { return nil }

// Reply answers in a thread.
func (p *Pull) Reply(thread task.ThreadID, by task.Login, body string) error {
	p.world.mu.Lock()
	defer p.world.mu.Unlock()
	_, err := p.reply(thread, by, body)
	return err
}

func (p *Pull) reply(id task.ThreadID, by task.Login, body string) (task.CommentID, error) {
	thread, err := p.thread(id)
	if err != nil {
		return "", err
	}
	comment := p.world.newComment(by, p.touch(), body)
	thread.Comments = append(slices.Clip(thread.Comments), comment)
	return comment.ID, nil
}

func (p *Pull) thread(id task.ThreadID) (*task.Thread, error) {
	if i := slices.IndexFunc(p.threads, func(thread task.Thread) bool { return thread.ID == id }); i >= 0 {
		return &p.threads[i], nil
	}
	return nil, fmt.Errorf("thread %s was %w in %s", id, fault.ErrNotFound, p.Ref)
}

// newComment takes a login that ends in [bot] for a bot's.
func (w *World) newComment(by task.Login, at time.Time, body string) task.Comment {
	return task.Comment{ID: task.CommentID(fmt.Sprint("comment-", w.nextID())), Author: account(by), At: at, Body: text.Clean(body)}
}

func account(login task.Login) task.Account {
	name, bot := strings.CutSuffix(string(login), "[bot]")
	return task.Account{Login: task.Login(name), Bot: bot}
}
