package gated_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"pablo/core/agent"
	"pablo/core/expect"
	"pablo/core/fault"
	"pablo/core/lifecycle"
	"pablo/core/runs"
	"pablo/core/task"
	"pablo/core/workflow"
	"pablo/core/workflow/failure"
	"pablo/core/workflow/gated"
)

// The project's commands. Each leaves a log behind.
const (
	// priceGate passes once price.txt says 12.
	priceGate = "check-price"
	// lintGate passes while there is no file called broken.
	lintGate = "lint"
	// testGate passes while each tests/NAME has its NAME.
	testGate = "run-tests"
	// slowGate runs until it is stopped.
	slowGate = "hang"
)

// world is all that a workflow reaches, in memory: one task, its repository, and agents that follow a script.
type world struct {
	*testing.T
	repo
	base     task.SHA
	task     task.Task
	rules    lifecycle.Rules
	gates    []string
	agents   agent.Settings
	settings gated.Settings
	// by is who starts the next run.
	by task.Actor

	// replies are each agent's next ones. The last is given again and again.
	replies  map[task.Agent][]reply
	setUpErr error
	// onRecord is called before and after the phases are stored.
	onRecord func()
	stop     context.CancelFunc

	workflow  gated.Workflow
	runs      []task.Run
	turns     []workflow.Turn
	scripts   []string
	events    []gated.Event
	lessons   []task.Lesson
	threads   []task.ThreadView
	drafts    []task.DraftComment
	saved     []files
	teardowns int
	now       time.Time
}

func setUp(t *testing.T) *world {
	t.Parallel()
	return newWorld(t)
}

func newWorld(t *testing.T) *world {
	w := &world{
		T: t, rules: lifecycle.DefaultRules(), gates: []string{lintGate}, agents: agent.DefaultSettings(), settings: gated.DefaultSettings(),
		task: task.Task{ID: 1, Project: "shop", Title: "Raise the price", State: task.InProgress}, by: task.ByUser,
		repo:     repo{commits: map[task.SHA]commit{}, trees: map[workflow.Tree]files{}, refs: map[string]task.SHA{}, folders: map[string]files{}},
		onRecord: func() {}, now: time.Date(2030, time.March, 4, 9, 0, 0, 0, time.UTC),
		replies: map[task.Agent][]reply{
			task.Scout:      {says("Prices are at the root", `"files": ["price.txt"]`, nil)},
			task.Planner:    {plans(twoSteps)},
			task.Tester:     {says("Tested", `"tests": ["tests/tax.txt"]`, files{"tests/tax.txt": "it is taxed"})},
			task.Builder:    {builds(files{"price.txt": "12"})},
			task.Fixer:      {fixes("Set it to 12", files{"price.txt": "12"})},
			task.Reviewer:   {says("Read", `"verdict": "approve"`, nil)},
			task.Documenter: {says("Written", `"docs": ["docs/price.md"]`, files{"docs/price.md": "It is 12."})},
		},
	}
	w.task.Branch, w.task.Base = branch, "main"
	w.base = w.commit(files{"README.md": "A shop", "price.txt": "11", "price_test.sh": "true"})
	return w
}

// reply is one turn of an agent.
type reply struct {
	edits files
	text  string
	err   error
	// meanwhile happens while the agent works.
	meanwhile func()
}

func says(summary, fields string, edits files) reply {
	return reply{edits: edits, text: fmt.Sprintf(`Thinking aloud. {"status": "ok", "summary": %q, %s}`, summary, fields)}
}

func builds(edits files) reply { return fixes("Built", edits) }

func fixes(summary string, edits files) reply { return says(summary, `"changed": []`, edits) }

func plans(plan string) reply {
	return says("Planned", `"spec": "specs/price.md"`, files{"specs/price.md": plan})
}

func blocked(edits files) reply {
	return reply{edits: edits, text: `{"status": "blocked", "summary": "Which currency?"}`}
}

func (r reply) while(meanwhile func()) reply {
	r.meanwhile = meanwhile
	return r
}

func (w *world) agent(name task.Agent, replies ...reply) { w.replies[name] = replies }

func (w *world) profile(name task.Agent, edit func(*agent.Profile)) {
	profile := w.agents.Profiles[name]
	edit(&profile)
	w.agents.Profiles[name] = profile
}

func (w *world) maxAttempts(name task.Agent, most int) {
	w.profile(name, func(p *agent.Profile) { p.Limits.MaxAttempts = most })
}

// roster adds one whose builder has a model of the same name.
func (w *world) roster(name task.Roster) {
	profiles := maps.Clone(w.agents.Profiles)
	builder := profiles[task.Builder]
	builder.Model = string(name)
	profiles[task.Builder] = builder
	if w.settings.Rosters == nil {
		w.settings.Rosters = map[task.Roster]map[task.Agent]agent.Profile{}
	}
	w.settings.Rosters[name] = profiles
}

func (w *world) run(name task.Agent) task.Run { return w.runWith(name, task.Flow{}) }

func (w *world) runWith(name task.Agent, flow task.Flow) task.Run {
	w.Helper()
	found, err := gated.Find(name)
	if err != nil {
		w.Fatal(err)
	}
	return w.start(found, flow)
}

func (w *world) start(found gated.Workflow, flow task.Flow) task.Run {
	run := task.Run{Task: w.task.ID, Flow: &flow, Cause: task.Cause{By: w.by}}
	run.ID, run.Name = task.RunID(len(w.runs)+1), found.Name
	w.workflow, w.runs = found, append(w.runs, run)
	return w.supervise()
}

// goOn takes up the last run, which was held or interrupted.
func (w *world) goOn() task.Run {
	runs.Requeue(w.last())
	return w.supervise()
}

func (w *world) last() *task.Run { return &w.runs[len(w.runs)-1] }

// killed is the panic of a process that dies on the spot.
type killed struct{}

func (w *world) supervise() (ended task.Run) {
	run := w.last()
	ctx, stop := context.WithCancel(w.Context())
	defer stop()
	defer func() {
		if cause := recover(); cause != nil && cause != (killed{}) {
			panic(cause)
		}
		ended = stored(*run)
	}()
	w.stop, run.Status = stop, task.RunInterrupted
	runner := &workflow.Runner{
		Lander: workflow.Lander{Host: w, Git: &w.repo}, Supervisor: supervisor{w},
		Run: stored(*run), Task: stored(w.task), Agents: w.agents, Gates: w.gates,
	}
	err := w.workflow.Job(gated.World{Host: w, Trees: &w.repo, Settings: w.settings})(ctx, runner)
	held, isHeld := errors.AsType[*gated.Held](err)
	switch {
	case isHeld:
		run.Status, run.Hold = task.RunHeld, held.Hold
	case err == nil:
		run.Status = task.RunDone
	case ctx.Err() == nil:
		run.Status, run.Error = task.RunFailed, err.Error()
	}
	return ended
}

// stored is a value as it comes back from the store.
func stored[T any](value T) (read T) {
	encoded, err := json.Marshal(value)
	if err = errors.Join(err, json.Unmarshal(encoded, &read)); err != nil {
		panic(err)
	}
	return read
}

// scratch is the newest scratch folder.
func (w *world) scratch() string { return w.task.Scratches[len(w.task.Scratches)-1].Path }

func (w *world) edit(dir string, edits files) { w.folders[dir] = w.folders[dir].with(edits) }

func (w *world) turnsOf(name task.Agent) []workflow.Turn {
	return slices.DeleteFunc(slices.Clone(w.turns), func(turn workflow.Turn) bool { return turn.Agent != name })
}

// told is all that an agent was given in one of its turns, counted from 1.
func (w *world) told(name task.Agent, number int) string {
	w.Helper()
	turns := w.turnsOf(name)
	if len(turns) < number {
		w.Fatalf("%s took only %d turns", name, len(turns))
	}
	return fmt.Sprint(turns[number-1].Sections)
}

// phases lists a run's, each with its verdict unless it has passed.
func phases(run task.Run) string {
	var names []string
	for _, p := range run.Phases {
		name := strings.TrimSpace(string(p.Roster) + " " + p.Name)
		if p.Verdict != task.PhasePassed {
			name += fmt.Sprintf(" (%s)", p.Verdict)
		}
		names = append(names, name)
	}
	return strings.Join(names, ", ")
}

// ends requires a run's status, and some words in its error, its hold or its report.
func (w *world) ends(run task.Run, status task.RunStatus, words ...string) {
	w.Helper()
	said := run.Error + "\n" + run.Hold.Why + "\n" + run.Report
	if run.Status != status {
		w.Fatalf("the run is %s, not %s, after %s:\n%s", run.Status, status, phases(run), said)
	}
	expect.Contains(w.T, said, words...)
}

// supervisor is a type of its own, since the world's Logf is the test's.
type supervisor struct{ *world }

func (supervisor) Logf(string, ...any) {}

func (supervisor) Told() bool { return false }

func (s supervisor) Report(markdown string) error {
	s.last().Report = markdown
	return nil
}

func (s supervisor) SetUp(_ context.Context, scratch task.Scratch) error {
	s.edit(scratch.Path, files{"setup.log": "litter"})
	return s.setUpErr
}

func (s supervisor) Script(ctx context.Context, scratch task.Scratch, command string) (string, error) {
	s.scripts = append(s.scripts, command)
	s.edit(scratch.Path, files{"command.log": "litter"})
	here, exited := s.folders[scratch.Path], errors.New("it exited with status 1")
	switch {
	case command == slowGate:
		<-ctx.Done()
		return "", context.Cause(ctx)
	case command == dataGate, command == noisyGate && here["price.txt"] == "13":
		return "cat: /data/prices: No such file", &fault.HiddenError{Err: exited, Hint: "the sandbox hides /data/prices"}
	case command == priceGate && here["price.txt"] != "12":
		return "error: the price is " + here["price.txt"], exited
	case command == lintGate && here["broken"] != "":
		return "error: a line is too long", exited
	case command == testGate:
		for path := range here {
			if tested, is := strings.CutPrefix(path, "tests/"); is && here[tested] == "" {
				return "error: there is no " + tested, exited
			}
		}
	}
	return "the output of " + command, nil
}

func (s supervisor) Ask(ctx context.Context, turn workflow.Turn) (workflow.Answer, error) {
	s.turns = append(s.turns, turn)
	replies := s.replies[turn.Agent]
	next := replies[0]
	if len(replies) > 1 {
		s.replies[turn.Agent] = replies[1:]
	}
	s.edit(turn.Scratch.Path, next.edits)
	if next.meanwhile != nil {
		next.meanwhile()
	}
	answer := workflow.Answer{Text: next.text, Session: turn.Session, Usage: task.Usage{Tokens: 100, Cost: 0.25}}
	if answer.Session == "" {
		answer.Session = task.Session(fmt.Sprint("session-", len(s.turns)))
	}
	return answer, errors.Join(next.err, ctx.Err())
}

func (w *world) View(task.ID) (lifecycle.TaskView, error) {
	return lifecycle.Begin(stored(w.task), w.rules, w.now).TaskView, nil
}

func (w *world) Change(_ task.ID, edit func(*lifecycle.Step) error) (task.Task, error) {
	step := lifecycle.Begin(stored(w.task), w.rules, w.now)
	err := edit(step)
	if err == nil {
		w.task = step.Task()
	}
	return w.task, err
}

func (*world) Lock(context.Context, task.ID) (func(), error) { return func() {}, nil }

func (w *world) OpenScratch(ctx context.Context, id task.ID, name string, at task.SHA) (task.Scratch, error) {
	err := w.DropScratch(ctx, id, name)
	scratch := task.Scratch{Name: name, Path: "/scratch/" + name, At: at, Made: true}
	w.task.Scratches, w.folders[scratch.Path] = append(w.task.Scratches, scratch), w.at(at)
	return scratch, err
}

func (w *world) DropScratch(ctx context.Context, id task.ID, name string) error {
	w.saved = append(w.saved, w.folders["/scratch/"+name])
	return w.DiscardScratch(ctx, id, name)
}

func (w *world) DiscardScratch(_ context.Context, _ task.ID, name string) error {
	w.task.Scratches = slices.DeleteFunc(w.task.Scratches, func(s task.Scratch) bool { return s.Name == name })
	delete(w.folders, "/scratch/"+name)
	return nil
}

func (*world) LockIfFree(task.ID) (func(), error) { return func() {}, nil }

func (*world) IsProjectBase(task.Branch) bool { return false }

func (*world) BranchUse(context.Context, task.Repo, task.Branch) (task.BranchUse, error) {
	return task.BranchUse{}, nil
}

func (*world) Brief(err error) string { return err.Error() }

func (w *world) Now() time.Time {
	w.now = w.now.Add(time.Second)
	return w.now
}

func (w *world) Record(phases []task.Phase) error {
	w.onRecord()
	w.last().Phases = stored(phases)
	w.onRecord()
	return nil
}

func (w *world) Trace(event gated.Event) { w.events = append(w.events, event) }

func (w *world) Exists(dir string) bool { return w.folders[dir] != nil }

func (w *world) Advance(_ context.Context, scratch task.Scratch, to task.SHA) error {
	w.folders[scratch.Path] = w.at(to)
	return nil
}

func (w *world) PublishConfined(ctx context.Context, t task.Task, worktree string, landing task.Landing) error {
	return w.Publish(ctx, worktree, t.Remotes.Push, t.RemoteBranch(), landing.To, landing.Lease)
}

func (w *world) TearDown(context.Context, task.Scratch) error {
	w.teardowns++
	return nil
}

func (w *world) Base(context.Context) (task.SHA, error) { return w.base, nil }

func (w *world) Diff(ctx context.Context, head task.SHA) (agent.Attachment, error) {
	paths, err := w.Touched(ctx, "", w.base, head)
	diff := agent.Attachment{Path: "/evidence/diff"}
	for _, path := range paths {
		diff.Excerpt += "+++ " + path + "\n"
	}
	return diff, err
}

func (*world) FailedChecks(_ context.Context, t task.Task) (failed []failure.Failure) {
	for _, check := range t.PR.Checks {
		if check.State == task.CheckFailure {
			failed = append(failed, failure.Failure{Name: failure.CheckName(check), Output: check.Description})
		}
	}
	return failed
}

func (w *world) Runs() ([]task.Run, error) { return stored(w.runs), nil }

func (w *world) Lessons() ([]task.Lesson, error) { return w.lessons, nil }

func (w *world) Learn(lessons []task.Lesson) error {
	w.lessons = failure.Remember(w.lessons, lessons)
	return nil
}
