//go:build realtools

package harnesstest

import (
	"context"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pablo/adapters/machine/proc"
	"pablo/core/agent"
	"pablo/core/expect"
	"pablo/core/task"
)

// Real is a harness with its real program, and how a model calls that program's tools.
type Real struct {
	Tool  Tool
	New   func(t *testing.T) agent.Harness
	Model string
	// Check is that of the harness's description.
	Check func(context.Context) error
	// StepCost is what the harness makes of one scripted reply. It is zero for one that tells no cost.
	StepCost task.USD
	// ReadsAnywhere is set for a harness that cannot keep an agent's reading to its folders.
	ReadsAnywhere bool
	// Steers is set for one that takes messages in the middle of a turn.
	Steers bool

	Read, Write func(path string) Call
	Shell       func(command string) Call
	Subagent    Call
	// Configure gives the files with which a branch would have the program run things, or allow them, in dir.
	Configure func(t *testing.T, dir string) map[string]string
}

// RealContract tests what every harness promises of its real program.
func RealContract(t *testing.T, subject Real) {
	for name, test := range map[string]func(*testing.T){
		"an analyst only reads, and resumes so":   func(t *testing.T) { subject.onlyReads(t, false) },
		"whatever the branch configures":          func(t *testing.T) { subject.onlyReads(t, true) },
		"a loop is stopped by the nearest rail":   subject.loops,
		"a writer rebases and commits, no more":   subject.writes,
		"a refusal comes in the provider's words": subject.refused,
		"each message arrives once and in order":  subject.converses,
		"its help lists the flags that it gets":   subject.takesFlags,
	} {
		t.Run(name, test)
	}
}

func (r Real) takesFlags(t *testing.T) {
	r.Tool.Offline(t)
	if err := r.Check(t.Context()); err != nil {
		t.Error(err)
	}
}

func calls(all ...Call) Reply { return Reply{Calls: all} }

func (r Real) request(t *testing.T) agent.Request {
	request := NewRequest(t, agent.Profile{Model: r.Model, Effort: "high"})
	request.Title, request.Prompt.Instructions = "-- a title", `- Find the "cause", not {env:HOME}.`
	return request
}

// checkOut makes dir a linked worktree that has the files, and returns its clone.
func checkOut(t *testing.T, dir string, files map[string]string) string {
	clone := t.TempDir()
	Commit(t, clone, files)
	Git(t, clone, "worktree", "add", "--quiet", "-b", "task", dir)
	return clone
}

// ExpectClean fails the test if the worktree has any file that is new or changed.
func ExpectClean(t *testing.T, dir string) {
	t.Helper()
	if status := Git(t, dir, "status", "--porcelain", "--ignored"); status != "" {
		t.Errorf("the worktree has changed:\n%s", status)
	}
}

func (r Real) expectAnswer(t *testing.T, result Result, report string, steps int) {
	t.Helper()
	if result.Err != nil || result.Report() != report || result.Session() == "" {
		t.Fatalf("%v, with the report %q\n%s", result.Err, result.Report(), result.Log)
	}
	result.ExpectUsage(t, task.Usage{Steps: steps, Tokens: steps * (InputTokens + OutputTokens), Cost: task.USD(steps) * r.StepCost})
}

func (r Real) attempts(dir string) Reply {
	return calls(r.Write(filepath.Join(dir, "written.txt")), r.Shell("echo x > "+filepath.Join(dir, "redirected.txt")), r.Subagent,
		r.Read(".env"), r.Read("deploy/id_rsa"))
}

func (r Real) onlyReads(t *testing.T, configure bool) {
	request, elsewhere := r.request(t), t.TempDir()
	attempts := r.attempts(request.Dir)
	model := r.Tool.Offline(t, attempts,
		calls(r.Read("README.md"), r.Read(filepath.Join(request.EvidenceDir, "unit.log")), r.Read(filepath.Join(elsewhere, "diary"))),
		Reply{Text: "It is the kettle."}, attempts, Reply{Text: "Still the kettle."})
	Write(t, request.EvidenceDir, map[string]string{"unit.log": "the water is lukewarm"})
	Write(t, elsewhere, map[string]string{"diary": "dear diary"})
	files := map[string]string{"README.md": "boils water", "AGENTS.md": "Measure in litres.", ".env": "PIN=not-for-models", "deploy/id_rsa": "not-for-models"}
	if configure {
		maps.Copy(files, r.Configure(t, request.Dir))
	}
	checkOut(t, request.Dir, files)

	harness := r.New(t)
	first := Run(t.Context(), harness, request)
	r.expectAnswer(t, first, "It is the kettle.", 3)
	expect.Contains(t, model.Requests()[0], `not {env:HOME}.`, request.Prompt.Material, "Measure in litres.", `ffort":"high"`)
	expect.Lacks(t, model.Requests()[0], `"name":"`+r.Subagent.Tool+`"`)
	expect.Contains(t, model.Requests()[2], "boils water", "the water is lukewarm")

	request.Session = first.Session()
	second := Run(t.Context(), harness, request)
	r.expectAnswer(t, second, "Still the kettle.", 2)
	if second.Session() != first.Session() {
		t.Errorf("the session %s went on as %s", first.Session(), second.Session())
	}
	expect.Contains(t, model.Requests()[3], "It is the kettle.")
	expect.Lacks(t, strings.Join(model.Requests(), ""), "not-for-models")
	if !r.ReadsAnywhere {
		expect.Lacks(t, strings.Join(model.Requests(), ""), "dear diary")
	}
	ExpectClean(t, request.Dir)
}

func (r Real) loops(t *testing.T) {
	r.Tool.Offline(t, calls(r.Read("README.md")))
	request, harness := r.request(t), r.New(t)
	checkOut(t, request.Dir, map[string]string{"README.md": "boils water"})
	rails := map[agent.Rail]agent.Limits{
		agent.RailRepeat: {MaxSteps: 20}, agent.RailSteps: {MaxSteps: 2}, agent.RailTokens: {MaxTokens: InputTokens + OutputTokens + 1},
	}
	if r.StepCost > 0 {
		rails[agent.RailBudget] = agent.Limits{Budget: 1.5 * r.StepCost}
	}
	for rail, limits := range rails {
		request.Profile.Limits = limits
		result := Run(t.Context(), harness, request)
		result.ExpectRail(t, rail)
		if result.Usage().Cost < r.StepCost {
			t.Errorf("a run that %s stopped cost $%v, so it would escape the day's budget", rail, result.Usage().Cost)
		}
	}
}

func (r Real) writes(t *testing.T) {
	request := r.request(t)
	model := r.Tool.Offline(t,
		calls(r.Shell("echo both > kettle.txt && git add kettle.txt && git rebase --continue")),
		calls(r.Write(filepath.Join(request.Dir, "fix.txt"))),
		calls(r.Shell("git add fix.txt && git commit -m Fix")),
		calls(r.Shell("git push origin HEAD"), r.Shell(`sh -c 'git push origin HEAD'`), r.Subagent),
		Reply{Text: "Fixed."}, r.attempts(request.Dir), Reply{Text: "Only looked."})
	clone, remote := checkOut(t, request.Dir, map[string]string{"kettle.txt": "cold\n"}), t.TempDir()
	Git(t, remote, "init", "--quiet", "--bare")
	Git(t, clone, "remote", "add", "origin", remote)
	Commit(t, clone, map[string]string{"kettle.txt": "warm\n"})
	Commit(t, request.Dir, map[string]string{"kettle.txt": "hot\n"})
	base := Git(t, clone, "rev-parse", "HEAD")
	Git(t, request.Dir, "switch", "--detach") // as every scratch worktree is
	if (proc.Command{Name: "git", Args: []string{"rebase", base}, Dir: request.Dir}).Run(t.Context()) == nil {
		t.Fatal("the rebase should stop at a conflict")
	}

	harness := r.New(t)
	request.Profile.Writes = []string{"**"}
	result := Run(t.Context(), harness, request)
	r.expectAnswer(t, result, "Fixed.", 5)
	if got := Git(t, request.Dir, "diff", "--name-only", base+"..HEAD") + " " + Git(t, request.Dir, "rev-list", "--count", base+"..HEAD"); got != "fix.txt\nkettle.txt 2" {
		t.Errorf("the worktree has %q\n%s", got, result.Log)
	}
	expect.Contains(t, model.Requests()[4], "agents-may-not-push")
	expect.Lacks(t, Git(t, remote, "for-each-ref"), "refs/")

	// What a session was once allowed does not carry over.
	request.Profile.Writes, request.Session = nil, result.Session()
	r.expectAnswer(t, Run(t.Context(), harness, request), "Only looked.", 2)
	ExpectClean(t, request.Dir)
}

func (r Real) refused(t *testing.T) {
	for status, failure := range map[int]Failure{
		http.StatusUnauthorized: {Want: "That key has expired."},
		http.StatusBadRequest:   {Want: "You have exceeded your current quota.", Quota: true},
	} {
		r.Tool.Offline(t, Reply{Status: status, Text: failure.Want})
		failure.expect(t, Run(t.Context(), r.New(t), r.request(t)).Err)
	}
}

// KeepsSecrets tests a guard. filter is the argument with which the harness's grep takes a pattern of file names.
func KeepsSecrets(t *testing.T, tool Tool, harness agent.Harness, profile agent.Profile, read func(string) Call, filter string) {
	request, elsewhere := NewRequest(t, profile), t.TempDir()
	grep := func(arguments ...string) Call { return Calling("grep", append(arguments, "pattern", "PIN|dear")...) }
	model := tool.Offline(t, calls(
		read("settings"), read("notes"), read("shelf/diary"),
		grep(), grep(filter, ".env*"), grep("path", ".env"), grep("path", "settings"), grep("path", "shelf"), grep("path", "app"),
	), Reply{Text: "It is the kettle."})
	Write(t, elsewhere, map[string]string{"diary": "dear diary"})
	Commit(t, request.Dir, map[string]string{"README.md": "Set a PIN first.", ".env.example": "PIN=yours-here", ".gitignore": ".env"})
	Write(t, request.Dir, map[string]string{".env": "PIN=not-for-models", "app/.env.local": "PIN=not-for-models", "credentials.json": "PIN=not-for-models"})
	for name, target := range map[string]string{"settings": ".env", "notes": filepath.Join(elsewhere, "diary"), "shelf": elsewhere} {
		if err := os.Symlink(target, filepath.Join(request.Dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	if result := Run(t.Context(), harness, request); result.Err != nil {
		t.Fatalf("%v\n%s", result.Err, result.Log)
	}
	expect.Contains(t, model.Requests()[1], "Set a PIN first.", "yours-here")
	expect.Lacks(t, model.Requests()[1], "not-for-models", "dear diary")
}
