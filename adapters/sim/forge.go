package sim

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strconv"
	"strings"

	"pablo/core/forge"
	"pablo/core/task"
	"pablo/core/text"
)

// Forge is the world's pull requests as the engine sees them.
func (w *World) Forge() forge.Forge { return simForge{w} }

type simForge struct{ world *World }

func batch[Q, A any](ctx context.Context, w *World, call Call, questions []Q, ask func(Q) (A, error)) ([]task.Result[A], error) {
	return answer(ctx, w, call, func() ([]task.Result[A], error) {
		results := make([]task.Result[A], len(questions))
		for i, question := range questions {
			results[i].Value, results[i].Err = ask(question)
		}
		return results, nil
	})
}

// about makes a question on a pull request into one on its ref.
func about[A any](w *World, ask func(*Pull) (A, error)) func(task.PullRef) (A, error) {
	return func(ref task.PullRef) (none A, _ error) {
		p, err := w.pull(ref)
		if err != nil {
			return none, err
		}
		return ask(p)
	}
}

func (f simForge) Probe(ctx context.Context, _ task.Host, probes []forge.Probe) ([]task.Result[forge.Probed], error) {
	return batch(ctx, f.world, "Probe", probes, func(probe forge.Probe) (probed forge.Probed, err error) {
		if probe.Requests != nil {
			probed.Requests, err = f.world.requests(probe.Requests.Repos)
			return probed, err
		}
		if probe.Number != 0 {
			seen, err := about(f.world, (*Pull).observe)(task.PullRef{Repo: probe.Repo, Number: probe.Number})
			if err != nil {
				return probed, err
			}
			probed.Fingerprint = seen.Fingerprint
		}
		probed.Candidates, err = f.list(probe.Repo, func(p *Pull) bool { return p.facts.Branch == probe.Branch })
		return probed, err
	})
}

// list is newest first.
func (f simForge) list(repo task.Repo, wanted func(*Pull) bool) ([]task.PullSummary, error) {
	r, err := f.world.repo(repo)
	if err != nil {
		return nil, err
	}
	var found []task.PullSummary
	for _, p := range slices.Backward(r.pulls) {
		if wanted(p) {
			seen, err := p.observe()
			if err != nil {
				return nil, err
			}
			found = append(found, seen.PullSummary)
		}
	}
	return found, nil
}

func (f simForge) Fetch(ctx context.Context, _ task.Host, pulls []task.PullRef) ([]task.Result[task.PullRequest], error) {
	return batch(ctx, f.world, "Fetch", pulls, about(f.world, (*Pull).observe))
}

func (f simForge) Mine(ctx context.Context, _ task.Host, repos []task.Repo) ([]task.PullSummary, error) {
	return answer(ctx, f.world, "Mine", func() (mine []task.PullSummary, _ error) {
		for _, repo := range repos {
			found, err := f.list(repo, func(p *Pull) bool { return p.isOpen() && p.facts.Author.Login == User })
			if err != nil {
				return nil, err
			}
			mine = append(mine, found...)
		}
		return mine, nil
	})
}

func (f simForge) RepoIDs(ctx context.Context, _ task.Host, repos []task.Repo) ([]task.Result[string], error) {
	return batch(ctx, f.world, "RepoIDs", repos, func(repo task.Repo) (string, error) {
		r, err := f.world.repo(repo)
		if err != nil {
			return "", err
		}
		return r.Ref.String(), nil
	})
}

// inRepo makes a call about one repository.
func (f simForge) inRepo(ctx context.Context, call Call, repo task.Repo, work func(*Repo) error) error {
	return obey(ctx, f.world, call, func() error {
		r, err := f.world.repo(repo)
		if err != nil {
			return err
		}
		return work(r)
	})
}

// onPull makes a change to a pull request, and returns it as it is afterwards.
func (f simForge) onPull(ctx context.Context, call Call, ref task.PullRef, edit func(*Pull) error) (task.PullRequest, error) {
	return answer(ctx, f.world, call, func() (task.PullRequest, error) {
		p, err := f.world.pull(ref)
		if err == nil {
			err = edit(p)
		}
		if err != nil {
			return task.PullRequest{}, err
		}
		return p.observe()
	})
}

func (f simForge) BranchChecks(ctx context.Context, repo task.Repo, branch task.Branch) (checks []task.Check, _ error) {
	err := f.inRepo(ctx, "BranchChecks", repo, func(r *Repo) error {
		tip := r.Tip(branch)
		if tip == "" {
			return r.noBranch(branch)
		}
		checks = r.checksOn(tip)
		return nil
	})
	return checks, err
}

func (f simForge) BranchUse(ctx context.Context, repo task.Repo, branch task.Branch) (use task.BranchUse, _ error) {
	err := f.inRepo(ctx, "BranchUse", repo, func(r *Repo) error {
		use.Default = branch == Trunk
		for _, p := range r.pulls {
			if p.isOpen() && p.facts.Base == branch && p.facts.Theirs {
				use.BaseOf = append(use.BaseOf, p.Ref)
			}
		}
		return nil
	})
	return use, err
}

func (f simForge) CheckLog(ctx context.Context, repo task.Repo, check task.Check, to io.Writer) error {
	var log string
	err := f.inRepo(ctx, "CheckLog", repo, func(r *Repo) error {
		j, found := r.job(check)
		if !found {
			return forge.ErrNoLog
		}
		log = j.log
		return nil
	})
	if err == nil {
		_, err = io.WriteString(to, log)
	}
	return err
}

func (f simForge) Create(ctx context.Context, pull forge.NewPull) (created task.PullRequest, _ error) {
	err := f.inRepo(ctx, "Create", pull.Remotes.Upstream.Repo, func(r *Repo) error {
		p, err := r.open(NewPull{Branch: pull.Branch, Base: pull.Base, By: User, Title: pull.Title, Body: pull.Body, Draft: true})
		if err == nil {
			created, err = p.observe()
		}
		return err
	})
	return created, err
}

func (f simForge) SetDraft(ctx context.Context, pull task.PullRequest, draft bool) (task.PullRequest, error) {
	return f.onPull(ctx, "SetDraft", pull.Ref, func(p *Pull) error { return p.setDraft(draft) })
}

func (f simForge) Describe(ctx context.Context, pull task.PullRequest, title, body string) error {
	_, err := f.onPull(ctx, "Describe", pull.Ref, func(p *Pull) error {
		p.facts.Title, p.body = cmp.Or(text.Line(title), p.facts.Title), cmp.Or(text.Clean(body), p.body)
		p.touch()
		return nil
	})
	return err
}

func (f simForge) Retarget(ctx context.Context, pull task.PullRequest, base task.Branch) error {
	_, err := f.onPull(ctx, "Retarget", pull.Ref, func(p *Pull) error {
		if p.Repo.Tip(base) == "" {
			return p.Repo.noBranch(base)
		}
		p.facts.Base = base
		p.touch()
		return nil
	})
	return err
}

func (f simForge) RequestReviews(ctx context.Context, pull task.PullRef, reviewers []task.Login) error {
	_, err := f.onPull(ctx, "RequestReviews", pull, func(p *Pull) error {
		p.requested = append(p.requested, reviewers...)
		return nil
	})
	return err
}

func (f simForge) Rerun(ctx context.Context, repo task.Repo, run task.CIRun) error {
	return f.inRepo(ctx, "Rerun", repo, func(r *Repo) error { return r.rerun(run) })
}

func (f simForge) ParsePull(url string) (task.PullRef, bool) {
	style := f.world.Style
	rest, onHost := strings.CutPrefix(url, "https://"+string(style.Host)+"/")
	path, digits, _ := strings.Cut(rest, "/"+style.Pulls+"/")
	number, err := strconv.Atoi(digits)
	return task.PullRef{Repo: task.RepoAt(style.Host, path), Number: number, Sigil: style.Sigil}, onHost && err == nil
}

func (f simForge) Limits() forge.Limits { return f.world.Style.Limits }
