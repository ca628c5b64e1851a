package supervise

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"pablo/core/agent"
	"pablo/core/cilog"
	"pablo/core/fault"
	"pablo/core/git"
	"pablo/core/ledger"
	"pablo/core/lifecycle"
	"pablo/core/machine"
	"pablo/core/queue"
	"pablo/core/sandbox"
	"pablo/core/settings"
	"pablo/core/task"
	"pablo/core/text"
	"pablo/core/workflow"
	"pablo/core/workflow/rebase"
)

// isJob reports whether a run works in a scratch worktree. Any other is an analyst's, or the setup command.
func isJob(project settings.Project, run task.Run) bool {
	if run.Follows.First != 0 {
		return !run.Follows.ReadOnly
	}
	return run.Flow != nil || run.Name == task.Resolver || !project.Agents.Profiles[run.Name].ReadOnly()
}

// job is a run as the work in its scratch worktree sees it.
type job struct {
	*running
	// spent is what the turns so far have cost.
	spent task.USD
	// agentLog gets what the agents add to the log.
	agentLog io.Writer
	// evidence is gathered for the first new session, and serves the later ones.
	evidence *agent.Briefing
}

var _ workflow.Supervisor = (*job)(nil)

func (s *running) runJob(ctx context.Context) error {
	j, project := &job{running: s, spent: s.run.Usage.Cost - s.run.BudgetFrom, agentLog: io.Discard}, s.ledger.Project(s.task)
	if err := s.checkSandbox(ctx, project); err != nil {
		return err
	}
	runner := &workflow.Runner{Lander: s.branches.Lander(s.task.Project), Supervisor: j, Run: s.run, Task: s.checkouts.Located(s.task), Agents: project.Agents, Gates: project.Gates, Confined: project.Sandbox.Enabled}
	if s.run.Name == task.Resolver && (s.run.Follows.First == 0 || rebase.IsResolving(s.task, s.run.ID)) {
		defer j.tearDown(context.WithoutCancel(ctx))
		return rebase.Resolve(s.git)(ctx, runner)
	}
	return j.runFlow(ctx, runner)
}

// tearDown ends what the resolver's setup and gates have started. The folder stays, for its session.
func (j *job) tearDown(ctx context.Context) {
	if err := errors.Join(j.worktrees.TearDownScratch(ctx, j.task.ID, rebase.ScratchName), j.queue.KillAll(j.run)); err != nil {
		j.Logf("%s", fault.Brief(err))
	}
}

func (j *job) Logf(format string, args ...any) {
	fmt.Fprintln(j.log, "pablo:", j.mask.Mask(fmt.Sprintf(format, args...)))
}

func (j *job) Report(markdown string) error {
	_, err := j.ledger.ChangeRun(j.run, func(_ *ledger.Tx, run *task.Run) error {
		if run.Status == task.RunRunning {
			run.Report = strings.TrimSpace(j.mask.Mask(markdown))
		}
		return nil
	})
	return err
}

func (j *job) SetUp(ctx context.Context, scratch task.Scratch) error {
	return j.worktrees.NoteSetup(ctx, git.SetupRun{Worktree: scratch.Path, Unattended: true}, nil, func() error { return j.setUp(ctx, scratch) })
}

func (j *job) setUp(ctx context.Context, scratch task.Scratch) error {
	project := j.ledger.Project(j.task)
	if project.Setup == "" {
		return j.furnish(ctx, scratch)
	}
	// The command is not confined, since it may need logins or start a server. So it sees nothing that an agent wrote.
	var failure error
	unseen, err := j.git.Afresh(ctx, scratch.Path, func() {
		failure = j.furnish(ctx, scratch)
		if failure == nil {
			j.Logf("running the setup command")
			failure = setupError(j.script(ctx, scratch, project.Setup, sandbox.Policy{}))
		}
		if project.Sandbox.Enabled { // pnpm and uv link packages to the user's store, which an agent could then write to
			failure = errors.Join(failure, j.git.CopyLinked(ctx, scratch.Path))
		}
	})
	if err != nil || len(unseen) == 0 {
		return cmp.Or(err, failure)
	}
	if err := j.git.UpdateSubmodules(ctx, scratch.Path); err != nil || failure == nil && !slices.ContainsFunc(unseen, sandbox.ListsDependencies) {
		return err
	}
	j.Logf("running the setup command again, in the sandbox, on what the agent wrote")
	again := setupError(j.Script(ctx, scratch, project.Setup))
	if failure == nil { // it may only have missed a login, and the gates will tell
		return nil
	}
	return again
}

// furnish brings in the submodules and the copied files.
func (j *job) furnish(ctx context.Context, scratch task.Scratch) error {
	if err := j.git.UpdateSubmodules(ctx, scratch.Path); err != nil {
		return err
	}
	if _, err := j.worktrees.CopyIn(ctx, j.ledger.Project(j.task), j.task.Clone, scratch.Path); err != nil {
		return err
	}
	return j.ledger.Record(j.task.ID, func(s *lifecycle.Step) { s.ScratchSetUp(scratch.Name, true) })
}

func setupError(output string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the setup command failed in the scratch worktree: %w\n\n%s", err, text.Fenced("", output))
}

func (j *job) Script(ctx context.Context, scratch task.Scratch, command string) (string, error) {
	if err := j.seal(ctx, scratch); err != nil {
		return "", err
	}
	return j.script(ctx, scratch, command, j.checkouts.Sandbox(j.task, sandbox.Gate, scratch.Path))
}

func (j *job) script(ctx context.Context, scratch task.Scratch, command string, policy sandbox.Policy) (string, error) {
	var output cilog.Reader
	err := j.runScript(ctx, machine.Script{
		Text: command, Dir: j.checkouts.CommandDir(ctx, j.task, scratch.Path), Env: j.checkouts.ScratchEnv(j.task, scratch), Sandbox: policy, Output: &output,
	})
	if hidden, is := errors.AsType[*fault.HiddenError](err); is {
		hidden.Hint = j.mask.Mask(hidden.Hint)
	}
	return output.Digest().String(), err
}

func (j *job) Ask(ctx context.Context, asked workflow.Turn) (workflow.Answer, error) {
	harness, err := j.queue.Harness(asked.Profile)
	if err != nil {
		return workflow.Answer{}, err
	}
	profile, err := asked.Profile.After(j.spent)
	if err != nil {
		return workflow.Answer{}, err
	}
	if err := j.seal(ctx, asked.Scratch); err != nil {
		return workflow.Answer{}, err
	}
	// The end of a turn ends all that carries its tag, and a server that the setup has started must stay.
	request := agent.Request{
		Name: asked.Agent, Profile: profile, Dir: asked.Scratch.Path, Session: asked.Session, Tag: queue.TurnTag(j.run),
		Env: slices.Concat(j.checkouts.ScratchEnv(j.task, asked.Scratch), j.git.ScratchEnv()),
	}
	progress, err := j.takeTurn(ctx, harness, request, io.MultiWriter(j.agentLog, j.log), asked.Answered, func() agent.Prompt { return j.prompt(ctx, asked) })
	answer := workflow.Answer{Text: progress.Report, Session: progress.Session, Usage: progress.Usage}
	j.spent += answer.Usage.Cost
	if answer.Session != "" {
		answer.Resume = j.shell.Line(request.Dir, harness.Reopen(asked.Profile, request.Dir, answer.Session))
	}
	return answer, err
}

func (j *job) prompt(ctx context.Context, asked workflow.Turn) agent.Prompt {
	if asked.Session != "" {
		return agent.FollowUp(asked.Agent, asked.Profile, asked.Sections, j.mask)
	}
	if j.evidence == nil {
		j.evidence = new(j.gatherer(j.task).For(ctx, j.run))
	}
	briefing := *j.evidence
	briefing.Sections = asked.Sections
	return agent.Compose(asked.Agent, asked.Profile, j.pointToFolder(ctx, j.task, briefing), j.mask)
}
