package pi_test

import (
	"strings"
	"testing"

	"pablo/adapters/harness/harnesstest"
	"pablo/adapters/harness/pi"
	"pablo/core/agent"
	"pablo/core/expect"
	"pablo/core/task"
)

var subject = harnesstest.Subject{
	New:     func(t *testing.T) agent.Harness { return pi.New(t.TempDir()) },
	Install: harnesstest.OnPath("pi"),
	Answer:  harnesstest.Prints(`{"type":"session","id":"kettle"}`, says("$answer"), finish("stop", "")),
}

func says(words string) string {
	return `{"type":"message_end","message":{"role":"assistant","content":[{"type":"thinking"},{"type":"text","text":"` + words + `"}]}}`
}

func finish(reason, failure string) string {
	return `{"type":"turn_end","message":{"role":"assistant","stopReason":"` + reason + `","errorMessage":"` + failure +
		`","usage":{"input":60,"output":10,"cacheRead":30,"cost":{"total":0.25}}}}`
}

func TestContract(t *testing.T) { harnesstest.Contract(t, subject) }

func TestAFailureThatIsRetriedIsForgotten(t *testing.T) {
	result := subject.Succeed(t, subject.Request(t, harnesstest.Prints(finish("toolUse", ""), finish("error", "500 Broken."))))
	result.ExpectUsage(t, task.Usage{Steps: 2, Tokens: 300, Cost: 0.75})
}

func TestAWriteTripsItsRail(t *testing.T) {
	result := harnesstest.Run(t.Context(), subject.New(t), subject.Request(t, harnesstest.Prints(
		`{"type":"tool_execution_start","toolCallId":"1","toolName":"write","args":{"path":"a"}}`,
		`{"type":"tool_execution_end","toolCallId":"1","toolName":"write","isError":false}`)+"sleep 300"))
	result.ExpectRail(t, agent.RailWrites)
	expect.Contains(t, result.Log, `→ write {"path":"a"}`)
}

func TestFailures(t *testing.T) {
	subject.Fails(t, map[string]harnesstest.Failure{
		"refused key":    {Script: harnesstest.Prints(finish("error", "401 Unknown key.")), Want: "answered 401: Unknown key."},
		"rate limit":     {Script: harnesstest.Prints(finish("error", "429 Slow down.")), Want: "Slow down.", Quota: true},
		"cut off":        {Script: harnesstest.Prints(says("It is"), finish("length", "")), Want: "output limit"},
		"ends on a call": {Script: harnesstest.Prints(says("Wait."), finish("toolUse", "")), Want: "without an answer"},
		"no events":      {Want: "without an answer"},
	})
}

func TestArguments(t *testing.T) {
	for want, profile := range map[string]agent.Profile{
		"--tools read,grep,find,ls ":                 {},
		"--tools read,grep,find,ls,edit,write,bash ": {Writes: []string{"**"}},
		"--no-tools ":                        {Tools: []string{"bash"}},
		"--model acme/small --thinking low ": {Model: "acme/small", Effort: "low"},
	} {
		expect.Contains(t, subject.Arguments(t, func(r *agent.Request) { r.Profile, r.Session = profile, "earlier" }), want, "--session earlier ", "--no-extensions")
	}
}

func TestACheckoutWithSettingsIsReadInACopy(t *testing.T) {
	harnesstest.Home(t)
	harness, request := subject.New(t), subject.Request(t, `answer=$(echo $(ls -A))`)
	harnesstest.Commit(t, request.Dir, map[string]string{".pi/settings.json": "{}", "kettle.go": ""})
	result := harnesstest.Run(t.Context(), harness, request)
	expect.Contains(t, result.Report(), "kettle.go")
	expect.Lacks(t, result.Report(), ".pi")
	expect.Contains(t, strings.Join(harness.Reopen(request.Profile, request.Dir, result.Session()), " "), "--fork kettle")
}
