package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"pablo/core/agent"
	"pablo/core/lifecycle"
	"pablo/core/task"
	"pablo/core/text"
	"pablo/core/workflow"
	"pablo/core/workflow/rebase"
)

const scriptTimeout = 30 * time.Minute

// isJob reports whether a run works in a scratch worktree. Any other is an analyst's, or the setup command.
func isJob(project Project, run task.Run) bool {
	return run.Flow != nil || run.Name == task.Resolver || !project.Agents.Profiles[run.Name].ReadOnly()
}

// writers lists the agents whose launch needs consent as a write.
func writers(project Project) []task.Agent {
	var names []task.Agent
	for name, profile := range project.Agents.Profiles {
		if !profile.ReadOnly() {
			names = append(names, name)
		}
	}
	return names
}

// again is the command that repeats a run.
func again(run task.Run) string {
	if run.Name == task.Resolver {
		return fmt.Sprintf("pablo sync %d --apply", run.Task)
	}
	if run.Flow != nil {
		return fmt.Sprintf("pablo run %s %d", run.Name, run.Task)
	}
	return fmt.Sprintf("pablo agent %s %d", run.Name, run.Task)
}

func (o *operation) runJob(ctx context.Context, t task.Task, run task.Run, log io.Writer) error {
	project := o.project(t)
	s := &supervising{operation: o, task: t, run: run, log: log, mask: o.masker(t), overhear: io.Discard}
	runner := &workflow.Runner{Lander: o.lander(), Supervisor: s, Run: run, Task: o.located(t), Agents: project.Agents, Gates: project.Gates}
	if run.Name == task.Resolver {
		defer s.windDown(context.WithoutCancel(ctx))
		return rebase.Resolve(o.Git)(ctx, runner)
	}
	return s.runFlow(ctx, runner)
}

// windDown ends what the resolver's setup and gates have started. The folder stays, for its session.
func (s *supervising) windDown(ctx context.Context) {
	if err := errors.Join(s.tearDownScratch(ctx, s.task.ID, rebase.ScratchName), s.killAll(s.run)); err != nil {
		s.Logf("%s", brief(err))
	}
}

// supervising is a run as its job sees it.
type supervising struct {
	*operation
	task task.Task
	run  task.Run
	log  io.Writer
	mask *text.Masker
	// spent is what the turns so far have cost.
	spent task.USD
	// overhear gets what the agents add to the log.
	overhear io.Writer
	// evidence is gathered for the first new session, and serves the later ones.
	evidence *agent.Briefing
}

func (s *supervising) Logf(format string, args ...any) {
	fmt.Fprintln(s.log, "pablo:", s.mask.Mask(fmt.Sprintf(format, args...)))
}

func (s *supervising) Report(markdown string) error {
	_, err := s.changeRun(s.run, func(_ Writer, run *task.Run) error {
		if run.Status == task.RunRunning {
			run.Report = strings.TrimSpace(s.mask.Mask(markdown))
		}
		return nil
	})
	return err
}

func (s *supervising) SetUp(ctx context.Context, scratch task.Scratch) error {
	project := s.project(s.task)
	if err := s.Git.UpdateSubmodules(ctx, scratch.Path); err != nil {
		return err
	}
	if _, err := s.Files.Copy(project.Path, scratch.Path, project.Copy); err != nil {
		return err
	}
	if err := s.editScratch(s.task.ID, scratch.Name, func(scratch *task.Scratch) { scratch.SetUp = true }); err != nil || project.Setup == "" {
		return err
	}
	s.Logf("running the setup command")
	if output, err := s.Script(ctx, scratch, project.Setup); err != nil {
		return fmt.Errorf("the setup command failed in the scratch worktree: %w\n\n%s", err, workflow.Fenced("", output))
	}
	return nil
}

func (s *supervising) Script(ctx context.Context, scratch task.Scratch, command string) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, scriptTimeout, fmt.Errorf("it did not finish within %s", lifecycle.Span(scriptTimeout)))
	defer cancel()
	excerpt := agent.NewLogExcerpter()
	masked := s.mask.Writer(io.MultiWriter(excerpt, s.log))
	err := s.Shell.Run(ctx, Script{Text: command, Dir: scratch.Path, Env: s.scratchEnv(s.task, scratch), Tag: s.run.Tag, Output: masked})
	err = errors.Join(err, masked.Close())
	return strings.TrimSpace(excerpt.String()), err
}

func (s *supervising) Ask(ctx context.Context, asked workflow.Turn) (workflow.Answer, error) {
	profile, dir := asked.Profile, asked.Scratch.Path
	harness, err := s.harness(profile)
	if err != nil {
		return workflow.Answer{}, err
	}
	// A run has one budget, however many turns it takes.
	if budget := profile.Limits.Budget; budget > 0 {
		if profile.Limits.Budget -= s.spent; profile.Limits.Budget <= 0 {
			return workflow.Answer{}, &agent.Tripped{Rail: agent.RailBudget, Detail: fmt.Sprintf("the run has cost $%.2f, and may spend $%g", s.spent, budget)}
		}
	}
	// The end of a turn ends all that carries its tag, and a server that the setup has started must stay.
	turn, err := s.newTurn(s.task, s.run, harness, s.mask, agent.Request{
		Name: asked.Agent, Profile: profile, Dir: dir, Session: asked.Session, Tag: turnTag(s.run),
		Env: slices.Concat(s.scratchEnv(s.task, asked.Scratch), s.Git.ScratchEnv()),
	})
	if err != nil {
		return workflow.Answer{}, err
	}
	if asked.Session == "" {
		if s.evidence == nil {
			s.evidence = new(s.gather(ctx, s.task, s.run, s.mask))
		}
		briefing := *s.evidence
		briefing.Sections = asked.Sections
		turn.request.Prompt = agent.Compose(asked.Agent, profile, briefing, s.mask)
	} else {
		turn.request.Prompt = agent.FollowUp(asked.Agent, profile, asked.Sections, s.mask)
	}
	err = turn.take(ctx, io.MultiWriter(s.overhear, s.log))
	answer := workflow.Answer{Text: s.mask.Mask(turn.watch.Report()), Session: cmp.Or(turn.watch.Session(), asked.Session), Usage: turn.watch.Usage()}
	if s.spent += answer.Usage.Cost; answer.Session != "" {
		answer.Resume = s.Shell.Line(dir, harness.Reopen(asked.Profile, dir, answer.Session))
	}
	return answer, err
}

// turnTag marks the processes of a job's agents, apart from those of its scripts.
func turnTag(run task.Run) string { return "turn-" + run.Tag }

// killAll ends every process that a run has started.
func (o *operation) killAll(run task.Run) error {
	return errors.Join(o.Processes.KillTagged(run.Tag), o.Processes.KillTagged(turnTag(run)))
}
