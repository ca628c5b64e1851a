package envelope_test

import (
	"encoding/json"
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"pablo/core/agent"
	"pablo/core/task"
	"pablo/core/workflow/envelope"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line can still choose another
	os.Exit(m.Run())
}

const built = `{"status": "ok", "summary": "Built {it}", "changed": ["./a//b.go"]}`

func TestTheLastObjectIsTheEnvelope(t *testing.T) {
	t.Parallel()
	want := envelope.Envelope{Status: envelope.OK, Summary: "Built {it}", Changed: []string{"a/b.go"}}
	for name, answer := range map[string]string{
		"bare":                  built,
		"fenced":                "Done.\n```json\n" + built + "\n```\nAnything else?",
		"from Windows":          "\ufeff" + strings.ReplaceAll(built, ", ", ",\r\n") + "\r\n",
		"after another":         `{"status": "blocked", "summary": "Not yet"} and then ` + built,
		"after a broken one":    `{"status": "ok", "summary": ` + "oops\n" + built,
		"after an open quote":   `see {"name` + "\n" + built,
		"before code":           built + "\nfunc main() {} and {x}",
		"after endless nesting": strings.Repeat(`{"a":`, 20_000) + "?\n" + built,
		"with unknown fields":   strings.Replace(built, "{", `{"mood": {"good": true},`, 1),
	} {
		got, err := envelope.Parse(task.Builder, answer)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestAnInvalidEnvelopeIsRefusedWithTheReason(t *testing.T) {
	t.Parallel()
	const ok = `{"status": "ok", "summary": "s"`
	for _, c := range []struct {
		agent        task.Agent
		answer, want string
	}{
		{task.Builder, "All done!", "no JSON object"},
		{task.Builder, built + ok + `, "changed": [`, "not valid"},
		{task.Reviewer, built + ok + `, verdict: "reject", "findings": [{"name": "n"}]}`, "not valid"},
		{task.Builder, built + `{"other": 1}`, `"status" must be`},
		{task.Builder, `{"status": "done", "summary": "s"}`, `"status" must be`},
		{task.Builder, `{"status": "blocked", "summary": " "}`, `"summary" is missing`},
		{task.Builder, ok + `, "changed": "a.go"}`, `"changed" cannot be a JSON string`},
		{task.Builder, ok + `, "changed": ["../a.go"]}`, "not a file in the repository"},
		{task.Builder, ok + `, "changed": ["` + strings.Repeat("a", envelope.MaxSize) + `"]}`, "shorten it"},
		{task.Planner, ok + `, "spec": "/etc/plan.md"}`, "not a file in the repository"},
		{task.Scout, ok + "}", `"files"`},
		{task.Planner, ok + "}", `"spec"`},
		{task.Tester, ok + `, "tests": []}`, `"tests"`},
		{task.Fixer, ok + "}", `"changed"`},
		{task.Documenter, ok + "}", `"docs"`},
		{task.Reviewer, ok + `, "verdict": "fine"}`, `"verdict"`},
		{task.Reviewer, ok + `, "verdict": "reject"}`, "at least one"},
		{task.Reviewer, ok + `, "verdict": "reject", "findings": [{"file": "a"}]}`, `needs a "name"`},
	} {
		if _, err := envelope.Parse(c.agent, c.answer); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %.80s: got %v, want … %s …", c.agent, c.answer, err, c.want)
		}
	}
}

func TestEscapesCannotReachATerminal(t *testing.T) {
	t.Parallel()
	got, err := envelope.Parse(task.Builder, `{"status": "blocked", "summary": "a\u001b[2Jb"}`)
	if err != nil || got.Summary != "ab" {
		t.Errorf("got %q, %v", got.Summary, err)
	}
}

func TestAnyEnvelopeIsFoundInAnyProse(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.SampledFrom(agent.PhaseAgents()).Draw(t, "agent")
		want := envelope.Sample(name)
		want.Summary = rapid.StringMatching(`\w[\w {}"\\é\n]{0,40}\w`).Draw(t, "summary")
		encoded, _ := json.MarshalIndent(want, "", rapid.SampledFrom([]string{"", "\t"}).Draw(t, "indent"))
		before := rapid.StringMatching("[a-z {}\"`:,\n]{0,80}").Draw(t, "before")
		after := rapid.StringMatching("[a-z {}`\n]{0,40}").Draw(t, "after")
		got, err := envelope.Parse(name, before+".\n"+string(encoded)+after)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Fatalf("%v\n%s", err, diff)
		}
	})
}

func FuzzParse(f *testing.F) {
	for i, name := range agent.PhaseAgents() {
		f.Add(uint8(i), "So:\n```json\n"+envelope.Sample(name).String()+"\n```")
	}
	f.Fuzz(func(t *testing.T, who uint8, answer string) {
		name := agent.PhaseAgents()[int(who)%len(agent.PhaseAgents())]
		got, err := envelope.Parse(name, answer)
		if err != nil || len(got.String()) > envelope.MaxSize {
			return
		}
		again, err := envelope.Parse(name, got.String())
		if diff := cmp.Diff(got, again); err != nil || diff != "" {
			t.Fatalf("an accepted envelope does not read back: %v\n%s", err, diff)
		}
	})
}
