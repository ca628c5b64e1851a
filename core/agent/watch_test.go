package agent_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"pablo/core/agent"
	"pablo/core/task"
)

func railOf(err error) agent.Rail {
	if tripped, ok := errors.AsType[*agent.Tripped](err); ok {
		return tripped.Rail
	}
	return ""
}

func observe(watch *agent.Watch, events ...agent.Event) (err error) {
	for _, event := range events {
		err = watch.Observe(event)
	}
	return err
}

func TestRails(t *testing.T) {
	t.Parallel()
	usage := task.Usage{Steps: 1, Tokens: 100, Cost: 0.5}
	step, last := agent.Consumed{Usage: usage}, agent.Consumed{Usage: usage, Final: true}
	read := agent.ToolUsed{Tool: "read", Input: "a"}
	reads := slices.Repeat([]agent.Event{read, step}, 4)
	for name, c := range map[string]struct {
		limits agent.Limits
		writes []string
		events []agent.Event
		want   agent.Rail
	}{
		"steps":               {limits: agent.Limits{MaxSteps: 2}, events: []agent.Event{step, step}, want: "max_steps"},
		"tokens":              {limits: agent.Limits{MaxTokens: 150}, events: []agent.Event{step, step}, want: "max_tokens"},
		"budget":              {limits: agent.Limits{Budget: 0.75}, events: []agent.Event{step, step}, want: "budget_usd"},
		"over with an answer": {limits: agent.Limits{MaxSteps: 2, MaxTokens: 150, Budget: 0.75}, events: []agent.Event{step, last}},
		"four calls alike":    {events: reads},
		"five calls alike":    {events: slices.Concat(reads, []agent.Event{read}), want: agent.RailRepeat},
		"not in a row":        {events: slices.Concat(reads, []agent.Event{agent.ToolUsed{Tool: "read", Input: "b"}, read})},
		"an analyst writes":   {events: []agent.Event{agent.ToolUsed{Tool: "edit", Wrote: true}, last}, want: agent.RailWrites},
		"a refused write":     {events: []agent.Event{agent.ToolUsed{Tool: "edit", Failed: true}}},
		"a writer writes":     {writes: []string{"**"}, events: []agent.Event{agent.ToolUsed{Tool: "edit", Wrote: true}}},
	} {
		err := observe(agent.NewWatch(agent.Profile{Limits: c.limits, Writes: c.writes}), c.events...)
		if railOf(err) != c.want || err != nil && !strings.Contains(err.Error(), string(c.want)) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}

func TestClock(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		each    agent.Event
		writes  []string
		streams bool
		want    agent.Rail
		minutes int
	}{
		"busy":                  {each: agent.Said{Text: "so"}, streams: true, want: agent.RailTimeout, minutes: 10},
		"only complaining":      {each: agent.Logged{Line: "retrying"}, streams: true, want: agent.RailSilence, minutes: 3},
		"no stream":             {want: agent.RailTimeout, minutes: 10},
		"stalled within a step": {each: agent.Logged{}, streams: true, want: agent.RailSilence, minutes: 3},
		"a long build":          {writes: []string{"**"}, streams: true, want: agent.RailTimeout, minutes: 10},
	} {
		watch := agent.NewWatch(agent.Profile{Writes: c.writes, Limits: agent.Limits{Timeout: 10 * time.Minute, Silence: 3 * time.Minute}})
		minutes, err := 0, watch.Observe(agent.StepBegan{})
		for ; err == nil; minutes++ {
			if c.each != nil {
				_ = watch.Observe(c.each)
			}
			err = watch.Tick(time.Minute, c.streams)
		}
		if railOf(err) != c.want || minutes != c.minutes {
			t.Errorf("%s: %v after %d minutes", name, err, minutes)
		}
	}
}

func TestUsageStillCountsAfterATrip(t *testing.T) {
	t.Parallel()
	watch, step := agent.NewWatch(agent.Profile{Limits: agent.Limits{MaxSteps: 1}}), agent.Consumed{Usage: task.Usage{Steps: 1, Cost: 1}}
	if err := observe(watch, agent.SessionStarted{Session: "s"}, step, step); err == nil || watch.Usage().Cost != 2 || watch.Session() != "s" {
		t.Errorf("%v, %+v, %q", err, watch.Usage(), watch.Session())
	}
}

func TestReportIsTheLastMessage(t *testing.T) {
	t.Parallel()
	watch := agent.NewWatch(agent.Profile{})
	_ = observe(watch, agent.Said{Text: "Looking."}, agent.Said{Text: "It is"}, agent.Said{Text: " the kettle.\n", Continues: true}, agent.Said{Text: "\n"})
	if got := watch.Report(); got != "It is the kettle." {
		t.Errorf("got %q", got)
	}
}

func TestALongReportKeepsItsEnds(t *testing.T) {
	t.Parallel()
	for _, pieces := range []int{1, 70, 5000} {
		watch := agent.NewWatch(agent.Profile{})
		_ = watch.Observe(agent.Said{Text: "start" + strings.Repeat("語", 22_000)})
		for range pieces {
			_ = watch.Observe(agent.Said{Text: strings.Repeat("語", 333), Continues: true})
		}
		_ = watch.Observe(agent.Said{Text: "end", Continues: true})
		got := watch.Report()
		if len(got) > 64<<10 || len(got) < 60<<10 || !utf8.ValidString(got) || !strings.HasPrefix(got, "start") || !strings.HasSuffix(got, "end") {
			t.Errorf("%d pieces gave %d bytes", pieces, len(got))
		}
	}
}

func TestLogLine(t *testing.T) {
	t.Parallel()
	for event, want := range map[agent.Event]string{
		agent.StepBegan{}:         "",
		agent.Consumed{}:          "",
		agent.Said{Text: "So.\n"}: "So.",
		agent.Consumed{Usage: task.Usage{Tokens: 12, Cost: 0.5}}:                 "· 12 tokens, $0.5000",
		agent.ToolUsed{Tool: "read", Input: "a", Failed: true}:                   "→ read a (failed)",
		agent.ToolUsed{Tool: "bash", Input: "login " + strings.Repeat("k", 500)}: "→ bash login …",
	} {
		if got := agent.LogLine(event); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
