//go:build realtools && linux

package measure

import (
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"pablo/core/workflow/gated"
)

// BenchmarkPhaseOverhead builds a plan of ten steps in a repository of 10,000 files. The agent and the gate
// take no time, so what is left after the checkout is pablo's. The builder's phase is the costliest kind.
func BenchmarkPhaseOverhead(b *testing.B) {
	const files, steps = 10_000, 10
	m := newComputer(b, repositories)
	var plan strings.Builder
	for n := range steps {
		fmt.Fprintf(&plan, "[[step]]\ntitle = \"Step %d\"\nmodify = [\"part%[1]d/file%[1]d.txt\"]\n", n)
	}
	m.grow(files, map[string]string{"specs/plan.md": "+++\n" + plan.String() + "+++\n"})
	m.configure("projects.app0.gates = [\"true\"]\nstates.in-progress.on_enter = []")
	m.run("pablo", "start", "--project", "app0", "--branch", "grow", "Grow some more")
	m.write("count", "0\n")
	m.agent(fmt.Sprintf(`read n <%[1]s; echo $((n + 1)) >%[1]s; echo more >>part$n/file$n.txt
read stat </proc/$PPID/stat; echo "$stat" >>%[2]s
echo '{"status": "ok", "summary": "Done", "changed": []}'`, m.at("count"), m.at("stats")))
	m.run("pablo", "run", "build", "grow", "-m", "specs/plan.md")

	trace, err := os.ReadFile(m.at("pablo", "state", "runs", "1", "events.jsonl"))
	m.must(err)
	var all time.Duration
	var builds []time.Duration
	var last time.Time
	phases := 0
	for line := range strings.Lines(string(trace)) {
		var event gated.Event
		m.must(json.Unmarshal([]byte(line), &event))
		if event.Kind != gated.PhaseEnded {
			continue
		}
		// From end to end, so that what happens between two phases counts too.
		took := event.At.Sub(last)
		last = event.At
		if event.Phase != "setup" {
			all, phases = all+took, phases+1
		}
		if strings.HasPrefix(event.Phase, "build") {
			builds = append(builds, took)
		}
	}
	b.ReportMetric(milliseconds(all)/float64(phases), "ms/phase")
	b.ReportMetric(milliseconds(median(builds)), "ms/build-phase")

	// Processor time means something on a busy machine too. Between two calls of the agent lie a brief and a build.
	stats, err := os.ReadFile(m.at("stats"))
	m.must(err)
	calls := strings.Split(strings.TrimSpace(string(stats)), "\n")
	b.ReportMetric(milliseconds(processorTime(calls[steps-1])-processorTime(calls[0]))/(2*(steps-1)), "cpu-ms/phase")
}

// processorTime is what a process and the children that it has waited for have used, by its line in /proc.
func processorTime(stat string) (used time.Duration) {
	const tick = 10 * time.Millisecond
	for _, field := range strings.Fields(stat)[13:17] {
		ticks, _ := strconv.Atoi(field)
		used += time.Duration(ticks) * tick
	}
	return used
}
