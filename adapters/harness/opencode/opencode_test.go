package opencode_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pablo/adapters/harness/harnesstest"
	"pablo/adapters/harness/opencode"
	"pablo/core/agent"
	"pablo/core/expect"
	"pablo/core/task"
)

var subject = harnesstest.Subject{
	New:     func(t *testing.T) agent.Harness { return opencode.New(filepath.Join(t.TempDir(), "state")) },
	Install: installAs("1.18.33"),
	Answer:  stream(begin, says(`'"$answer"'`), finish("stop")),
}

// installAs makes a stand-in that tells its version, and runs the test's script for anything else.
func installAs(version string) func(*testing.T, string) agent.Profile {
	return func(t *testing.T, path string) agent.Profile {
		if script, err := os.ReadFile(path); err == nil {
			harnesstest.Write(t, "/", map[string]string{path: "#!/bin/sh\n[ $1 != --version ] || { echo " + version + "; exit; }\n" + string(script)})
		}
		return harnesstest.OnPath("opencode")(t, path)
	}
}

const begin = `"type":"step_start"`

func says(words string) string { return `"type":"text","part":{"text":"` + words + `"}` }

func uses(tool, status, input string) string {
	return fmt.Sprintf(`"type":"tool_use","part":{"tool":%q,"state":{"status":%q,"input":%s}}`, tool, status, input)
}

func finish(reason string) string {
	return `"type":"step_finish","part":{"reason":"` + reason + `","cost":0.25,"tokens":{"input":60,"output":10,"cache":{"read":30}}}`
}

func fails(name string, status int, message string) string {
	return fmt.Sprintf(`"type":"error","error":{"name":%q,"data":{"statusCode":%d,"message":%q}}`, name, status, message)
}

// stream is shell that prints events.
func stream(events ...string) string {
	var script strings.Builder
	for _, event := range events {
		script.WriteString(`printf '%s\n' '{"sessionID":"ses_kettle",` + event + "}'\n")
	}
	return script.String()
}

func TestContract(t *testing.T) { harnesstest.Contract(t, subject) }

func TestStepsAddUpAndTheLastMessageIsTheReport(t *testing.T) {
	result := subject.Succeed(t, subject.Request(t, stream(
		begin, says("Let me look."), uses("read", "completed", `{"filePath":"kettle.go"}`), uses("bash", "error", "{}"), finish("tool-calls"),
		`"type":"something_new"`, begin, says("First."), says("Second."), finish("stop"))+"exit"))
	if got := result.Usage(); got != (task.Usage{Steps: 2, Tokens: 200, Cost: 0.5}) {
		t.Errorf("usage %+v", got)
	}
	if result.Report() != "First.\n\nSecond." || result.Session() != "ses_kettle" {
		t.Errorf("report %q, session %q", result.Report(), result.Session())
	}
	expect.Contains(t, result.Log, `→ read {"filePath":"kettle.go"}`, "→ bash {} (failed)")
}

func TestFailures(t *testing.T) {
	subject.Fails(t, map[string]harnesstest.Failure{
		"refused key":      {Script: stream(fails("APIError", 401, "Unknown key.")) + "exit 1", Want: "401: Unknown key."},
		"rate limit":       {Script: stream(fails("APIError", 429, "Slow down.")) + "exit 1", Want: "Slow down.", Quota: true},
		"no credit":        {Script: stream(fails("APIError", 400, "Your credit balance is low.")) + "exit 1", Want: "is low", Quota: true},
		"unknown model":    {Script: stream(fails("UnknownError", 0, "Unexpected.")) + "exit 1", Want: "opencode models"},
		"not logged in":    {Script: stream(fails("ProviderAuthError", 0, "No key.")) + "exit 1", Want: "opencode auth login"},
		"error and exit 0": {Script: stream(fails("APIError", 500, "Broken.")), Want: "Broken."},
		"2: refused key":   {Script: stream(`"type":"error","error":{"type":"provider.auth","status":401,"message":"Unknown key."}`), Want: "401: Unknown key."},
		"2: spent":         {Script: stream(`"type":"error","error":{"type":"provider.free-limit","message":"Subscribe."}`), Want: "Subscribe.", Quota: true},
		"2: unknown model": {Script: stream(`"type":"error","error":{"type":"provider.no-route","message":"Unavailable."}`), Want: "opencode models"},
		"no events":        {Want: "without an answer"},
		"ends on a call":   {Script: stream(begin, says("Wait."), finish("tool-calls")), Want: "without an answer"},
		"ends mid-step":    {Script: stream(begin, says("So."), finish("stop"), begin), Want: "without an answer"},
		"says nothing":     {Script: stream(begin, finish("stop")), Want: "without an answer"},
		"cut off":          {Script: stream(begin, says("It is"), finish("length")), Want: "output limit"},
	})
}

func TestEventsTripRails(t *testing.T) {
	var reworded []string
	for i := range 5 {
		reworded = append(reworded, uses("bash", "error", fmt.Sprintf(`{"description":"try %d","command":"make"}`, i)))
	}
	for rail, events := range map[agent.Rail][]string{
		agent.RailWrites: {uses("some_new_tool", "completed", "{}")},
		agent.RailRepeat: reworded,
		agent.RailSteps:  {uses("glob", "completed", "{}"), finish("stop")},
	} {
		request := subject.Request(t, stream(events...)+"sleep 300")
		request.Profile.Limits.MaxSteps = 1
		harnesstest.Run(t.Context(), subject.New(t), request).ExpectRail(t, rail)
	}
}

const record = `printf '%s' "$OPENCODE_CONFIG_CONTENT" > config; printf '%s\n' "$@" > arguments; cat > prompt`

type config struct {
	Default      string `json:"default_agent"`
	Instructions []string
	Agent        map[string]struct {
		Prompt     string
		Permission json.RawMessage
	}
}

func recorded(t *testing.T, request agent.Request) (c config) {
	t.Helper()
	subject.Succeed(t, request)
	if err := json.Unmarshal([]byte(harnesstest.Read(t, request.Dir, "config")), &c); err != nil {
		t.Fatal(err)
	}
	return c
}

func TestInvocation(t *testing.T) {
	request := subject.Request(t, record)
	request.Title, request.Session = "--auto\nis a title", "ses_earlier"
	request.Profile.Model, request.Profile.Effort = "acme/small", "high"
	request.Prompt.Instructions = "Mind {env:HOME} and {file:notes}."
	c := recorded(t, request)
	expect.Contains(t, harnesstest.Read(t, request.Dir, "arguments"), "--dir\n"+request.Dir+"\n", "--agent\n"+c.Default+"\n",
		"--model\nacme/small\n", "--variant\nhigh\n", "--session\nses_earlier\n", "--title=--auto is a title\n")
	expect.Lacks(t, harnesstest.Read(t, request.Dir, "config"), "{env:", "{file:", "kettle")
	if got := c.Agent[c.Default].Prompt; got != request.Prompt.Instructions {
		t.Errorf("system prompt %q", got)
	}
}

func TestOpenCode2RunsItsOwnServerAndTakesTheEffortWithTheModel(t *testing.T) {
	second := subject
	second.Install = installAs("opencode v2.2.5")
	const models = `[ $1 != api ] || { echo '{"data": {"providerID": "acme", "id": "small", "variants": [{"id": "high"}]}}'; exit; }; `
	for effort, want := range map[string]string{"high": "--standalone\n--model\nacme/small#high\n", "heroic": "--standalone\n"} {
		request := second.Request(t, models+record)
		request.Profile.Effort = effort
		second.Succeed(t, request)
		arguments := harnesstest.Read(t, request.Dir, "arguments")
		expect.Contains(t, arguments, want)
		expect.Lacks(t, arguments, "--dir", "--variant", "heroic")
	}
}

func TestOpenCode2StillRunsWhenItCannotListItsModels(t *testing.T) {
	second := subject
	second.Install = installAs("opencode v2.2.5")
	request := second.Request(t, `[ $1 != api ] || { echo '{"apiKey": "made-up"'; echo HTTP 503 >&2; exit 1; }`)
	request.Profile.Effort = "high"
	log := second.Succeed(t, request).Log
	expect.Contains(t, log, "HTTP 503", "usual effort")
	expect.Lacks(t, log, "made-up")
}

func TestHugeInstructionsGoOnStdin(t *testing.T) {
	request := subject.Request(t, record)
	request.Prompt.Instructions = strings.Repeat("Be careful. ", 30_000)
	recorded(t, request)
	expect.Contains(t, harnesstest.Read(t, request.Dir, "prompt"), request.Prompt.String())
}

func TestPermissions(t *testing.T) {
	for name, c := range map[string]struct{ writes, tools, has, lacks []string }{
		"analyst":            {has: []string{`"grep":"allow"`, `"*.env":"deny"`}, lacks: []string{`"bash"`, `"edit"`}},
		"tools cannot widen": {tools: []string{"read", "bash", "task"}, has: []string{`"read"`}, lacks: []string{`"bash"`, `"grep"`}},
		"writer":             {writes: []string{"**"}, has: []string{`"edit":"allow"`, `"bash":{"*":"allow","git push *":"deny"`, `"gh *":"deny"`}},
		"writer, no shell":   {writes: []string{"**"}, tools: []string{"Write"}, has: []string{`"edit"`}, lacks: []string{`"bash"`}},
	} {
		t.Run(name, func(t *testing.T) {
			request := subject.Request(t, record)
			request.Profile.Writes, request.Profile.Tools = c.writes, c.tools
			got := recorded(t, request)
			rules := string(got.Agent[got.Default].Permission)
			expect.Contains(t, rules, append(c.has, `{"*":"deny","doom_loop"`, request.EvidenceDir+`/*":"allow"`)...)
			expect.Lacks(t, rules, append(c.lacks, `"task"`, `"ask"`)...)
		})
	}
}

func TestTheUsersOwnConfigurationIsKept(t *testing.T) {
	t.Setenv("OPENCODE_CONFIG_CONTENT", `{ // mine
		"provider": {"acme": {"options": {"apiKey": "{env:ACME_KEY}"}}}, "default_agent": "mine", "instructions": ["style.md"],
		"agent": {"mine": {"permission": {"read": "allow", "*": "deny"}}},
	}`)
	request := subject.Request(t, record)
	harnesstest.Write(t, request.Dir, map[string]string{"AGENTS.md": "Use tabs."})
	c := recorded(t, request)
	expect.Contains(t, harnesstest.Read(t, request.Dir, "config"), `"{env:ACME_KEY}"`, `{"read":"allow","*":"deny"}`)
	if c.Default == "mine" || !slices.Equal(c.Instructions, []string{"style.md", filepath.Join(request.Dir, "AGENTS.md")}) {
		t.Errorf("got %+v", c)
	}

	t.Setenv("OPENCODE_CONFIG_CONTENT", "{broken")
	expect.Contains(t, fmt.Sprint(harnesstest.Run(t.Context(), subject.New(t), request).Err), "OPENCODE_CONFIG_CONTENT")
}

func TestAGuideThatLinksOutOfTheCheckoutIsNotRead(t *testing.T) {
	request := subject.Request(t, record)
	harnesstest.Write(t, request.EvidenceDir, map[string]string{"private": "x"})
	if err := os.Symlink(filepath.Join(request.EvidenceDir, "private"), filepath.Join(request.Dir, "AGENTS.md")); err != nil {
		t.Fatal(err)
	}
	if got := recorded(t, request).Instructions; got != nil {
		t.Errorf("got %q", got)
	}
}

func TestGitHubsModelsKeepTheirKeyOnlyWithNoShell(t *testing.T) {
	t.Setenv("GITHUB_TOKEN", "made-up")
	request := subject.Request(t, `answer="key:$GITHUB_TOKEN"`)
	request.Profile.Model = "github-copilot/small"
	expect.Contains(t, subject.Succeed(t, request).Report(), "made-up")
	request.Profile.Writes = []string{"**"}
	expect.Lacks(t, subject.Succeed(t, request).Report(), "made-up")
}

func TestACheckoutWithPluginsIsReadInACopy(t *testing.T) {
	for name, content := range map[string]string{
		".opencode/plugins/a.js":   "",
		"opencode.json":            `{"plugin": ["./a.js"]}`,
		".opencode/opencode.jsonc": `{"\u0070lugin": ["./a.js"]}`,
	} {
		harnesstest.Home(t)
		harness, request := subject.New(t), subject.Request(t, `answer="$(pwd)|$(echo $(ls -A))"`)
		harnesstest.Commit(t, request.Dir, map[string]string{name: content, "kettle.go": "", ".gitignore": ".env"})
		harnesstest.Write(t, request.Dir, map[string]string{"untracked.go": "", ".env": ""})
		first := harnesstest.Run(t.Context(), harness, request)
		expect.Contains(t, first.Report(), "kettle.go", "untracked.go")
		dir, files, _ := strings.Cut(first.Report(), "|")
		expect.Lacks(t, files, "opencode", ".env")
		if _, err := os.Stat(dir); err == nil {
			t.Errorf("%s is still there", dir)
		}

		request.Session = first.Session()
		expect.Contains(t, harnesstest.Run(t.Context(), harness, request).Report(), dir+"|")
		expect.Lacks(t, strings.Join(harness.Reopen(request.Profile, request.Dir, request.Session), " "), "--session")
		request.Session = "ses_from_before_the_plugins"
		expect.Contains(t, fmt.Sprint(harnesstest.Run(t.Context(), harness, request).Err), "plugins")
	}
}

func TestTheFirstRunStartsAloneAndLaterOnesTogether(t *testing.T) {
	harness := subject.New(t)
	request := subject.Request(t, `[ -z "$HOLD" ] || { echo holding >&2; exec sleep 300; }`)
	// besideAHeldRun reports how a run ends while another has started and said nothing.
	besideAHeldRun := func(wait time.Duration) (err error) {
		held, release := context.WithCancel(t.Context())
		defer release()
		holder := request
		holder.Env = []string{"HOLD=1"}
		_ = harness.Run(held, holder, func(agent.Event) {
			ctx, cancel := context.WithTimeout(t.Context(), wait)
			defer cancel()
			err = harnesstest.Run(ctx, harness, request).Err
			release()
		})
		return err
	}
	if err := besideAHeldRun(300 * time.Millisecond); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("beside the first run: %v", err)
	}
	if err := harnesstest.Run(t.Context(), harness, request).Err; err != nil {
		t.Fatal(err)
	}
	if err := besideAHeldRun(15 * time.Second); err != nil {
		t.Errorf("beside a later run: %v", err)
	}
}
