package demo

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pablo/adapters/sim"
	"pablo/core/agent"
	merging "pablo/core/merge"
	"pablo/core/task"
)

// objection is a review that asks for changes. The next round makes the one that its first remark asks for.
type objection struct {
	Summary string
	Remarks []remark `toml:"remark"`
}

// remark is one thread, with what the builder replies to it.
type remark struct {
	sim.Remark
	// Bot makes it the linter's.
	Bot     bool
	Reply   string
	Resolve bool
}

const linter task.Login = "linter[bot]"

// object posts a review on the code as it is.
func (s situation) object(reviewer task.Login, o *objection) {
	byAuthor := map[bool][]sim.Remark{}
	for _, r := range o.Remarks {
		r.Code = s.hunk(r.Path, r.Line)
		byAuthor[r.Bot] = append(byAuthor[r.Bot], r.Remark)
	}
	s.pull.Review(reviewer, task.ReviewChangesRequested, o.Summary, byAuthor[false]...)
	if len(byAuthor[true]) > 0 {
		s.pull.Review(linter, task.ReviewCommented, "", byAuthor[true]...)
	}
}

// content is a file after so many rounds.
func (p *plot) content(file string, rounds int) string {
	content := p.project.Files[file]
	for _, r := range p.Rounds[:rounds] {
		for _, e := range r.Edits {
			if e.File == file {
				content = e.apply(content)
			}
		}
	}
	return content
}

// hunk is the diff of a file up to a line, less what it removes.
func (s situation) hunk(file string, line int) string {
	before, lines := strings.Split(s.content(file, 0), "\n"), strings.Split(s.content(file, s.written), "\n")[:line]
	for i, text := range lines {
		lines[i] = "+" + text
		if slices.Contains(before, text) {
			lines[i] = " " + text
		}
	}
	return strings.Join(lines, "\n")
}

// address has the builder write the next round, in the developer's place.
func (s situation) address(ctx context.Context) error {
	if err := s.claimWorktree(ctx); err != nil {
		return err
	}
	s.say(sim.User, "presses `f`, which is `pablo run address`")
	_, outcome, err := s.engine.LaunchWorkflow(ctx, s.card.ID, task.AddressWorkflow, task.Flow{})
	s.relay(outcome.Events)
	if err == nil {
		s.written, s.writtenOn, s.struck = s.written+1, s.facts.Head, false
	}
	return err
}

func (s situation) send(ctx context.Context) error {
	plan, err := s.engine.PlanSend(ctx, s.card.ID)
	if err != nil {
		return err
	}
	s.say(sim.User, "presses `S`, which is `pablo send`, and reads the diff and the reply")
	outcome, err := s.engine.Send(ctx, plan)
	s.relay(outcome.Events)
	return err
}

func (s situation) mergeOwn(ctx context.Context) error {
	s.say(sim.User, "presses `M`, which is `pablo merge`")
	outcome, err := s.engine.Merge(ctx, s.card.ID, merging.Request{})
	s.relay(outcome.Events)
	return err
}

// cure is the round that answers the first setback of a kind. It is empty if the plot has none.
func (p *plot) cure(met func(round) bool) (setback, next round) {
	if i := slices.IndexFunc(p.Rounds, met); i >= 0 && i+1 < len(p.Rounds) {
		return p.Rounds[i], p.Rounds[i+1]
	}
	return round{}, round{}
}

// fix plays the agent that `f` starts for a task that was sent back, and reports whether the request is for one.
func (d *Demo) fix(ctx context.Context, p *plot, request agent.Request, t task.Task) (_ sim.Script, played bool, err error) {
	var next round
	answer := envelope{Status: "ok", Changed: []string{}}
	switch {
	case request.Session != "" && lastTold(request) != "":
		return sim.Script{}, false, nil
	case request.Name == task.Builder && t.PR == nil:
		err := d.withdraw(ctx, p, t.Worktree)
		return sim.Script{}, err != nil, err
	case request.Name == task.Resolver:
		script, err := d.resolve(ctx, p, request.Dir)
		return script, true, err
	case request.Name == task.Fixer:
		_, next = p.cure(func(r round) bool { return r.Failure != nil })
		if next.Message == "" {
			answer = envelope{Status: "blocked", Summary: "The check failed before it reached the code, so no change can fix it. Re-run it."}
		}
	case request.Name == task.Builder && t.LastRun != nil && t.LastRun.Name == task.AddressWorkflow:
		next, answer.Replies, err = d.replies(ctx, p, request, t.ID)
	case request.Name == task.Builder && t.State == task.TestingFailed:
		_, next = p.cure(func(r round) bool { return r.Defect != "" })
	default:
		return sim.Script{}, false, nil
	}
	var edits []edit
	for _, e := range next.Edits {
		if content, _ := os.ReadFile(filepath.Join(request.Dir, e.File)); !strings.Contains(string(content), e.New) {
			edits, answer.Changed, answer.Summary = append(edits, e), append(answer.Changed, e.File), next.Message+"."
		}
	}
	if answer.Summary == "" {
		answer.Summary = "The code needs no change."
	}
	script, playErr := play(request.Dir, []agent.ToolUsed{{Tool: "read", Input: p.files()[0]}}, edits, answer)
	return script, true, errors.Join(err, playErr)
}

// withdraw takes back what the simulated developer has written and not committed, which would keep a build from landing.
func (d *Demo) withdraw(ctx context.Context, p *plot, worktree string) error {
	status, err := d.git.Status(ctx, worktree)
	for _, change := range status.Changes {
		path, before := filepath.Join(worktree, change.Path), p.content(change.Path, 0)
		switch content, _ := os.ReadFile(path); {
		case len(content) == 0 || string(content) != p.content(change.Path, 1): // the user's own
		case before == "":
			err = errors.Join(err, os.Remove(path))
		default:
			err = errors.Join(err, os.WriteFile(path, []byte(before), 0o644))
		}
	}
	return err
}

// replies answers the threads that the prompt has.
func (d *Demo) replies(ctx context.Context, p *plot, request agent.Request, id task.ID) (next round, replies []reply, _ error) {
	threads, err := d.engine.Threads(ctx, id)
	objected, cure := p.cure(func(r round) bool { return r.Objection != nil })
	for _, thread := range threads {
		if !strings.Contains(request.Prompt.String(), "Thread "+string(thread.Short)) {
			continue
		}
		answer := reply{Thread: thread.Short, Text: "A real agent would answer this. The demo's knows only its story."}
		for i := 0; objected.Objection != nil && i < len(objected.Objection.Remarks); i++ {
			if r := objected.Objection.Remarks[i]; strings.TrimSpace(r.Body) == strings.TrimSpace(thread.Comments[0].Body) {
				answer.Text, answer.Resolve = r.Reply, r.Resolve
				if i == 0 {
					next = cure
				}
			}
		}
		replies = append(replies, answer)
	}
	return next, replies, err
}

// resolve finishes a rebase with the files as the developer would have left them.
func (d *Demo) resolve(ctx context.Context, p *plot, dir string) (script sim.Script, err error) {
	_, next := p.cure(func(r round) bool { return r.Rival != nil })
	for _, e := range next.Edits {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, e.File), []byte(p.content(e.File, len(p.Rounds))), 0o644))
		script.Calls = append(script.Calls, agent.ToolUsed{Tool: "edit", Input: e.File, Wrote: true})
	}
	if next.Message == "" {
		return sim.Script{Report: "This **simulated** agent knows only the conflict in its story. PABLO_CONFLICT_UNRESOLVABLE"}, nil
	}
	for _, args := range [][]string{{"add", "--update"}, {"-c", "core.editor=true", "rebase", "--continue"}} {
		_, gitErr := d.git.Run(ctx, dir, args...)
		err = errors.Join(err, gitErr)
	}
	script.Report = "Both sides are kept: " + next.Message + "."
	return script, err
}
