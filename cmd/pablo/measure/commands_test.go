//go:build realtools && linux

package measure

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"pablo/core/storage"
	"pablo/core/task"
	"pablo/store"
)

func BenchmarkStatusAndTasks(b *testing.B) {
	fresh, aged := newComputer(b, 50), newComputer(b, 50)
	aged.age(10_000, 100)
	times := medians(101,
		func() { fresh.run("gh", "--version") },
		func() { fresh.run("pablo", "status") }, func() { fresh.run("pablo", "tasks") },
		func() { aged.run("pablo", "status") }, func() { aged.run("pablo", "tasks") })
	b.ReportMetric(milliseconds(times[1]), "status-ms")
	for i, name := range []string{"status/gh", "tasks/gh", "aged-status/gh", "aged-tasks/gh"} {
		b.ReportMetric(float64(times[i+1])/float64(times[0]), name)
	}
}

func BenchmarkAdoptAndStatusOf500(b *testing.B) {
	few, many := newComputer(b, 50), newComputer(b, 500)
	b.ReportMetric(milliseconds(many.adopting)/500, "ms-to-adopt-each")
	times := medians(101, func() { few.run("pablo", "status") }, func() { many.run("pablo", "status") })
	b.ReportMetric(float64(times[1])/float64(times[0]), "status-500/50")
}

func BenchmarkStartAmong50000Files(b *testing.B) {
	m := newComputer(b, repositories)
	m.grow(50_000, nil)
	clone, made := m.at("code", "app0"), 0
	m.run("git", "-C", clone, "pull", "--quiet")
	m.configure("states.in-progress.on_enter = []")
	name := func() string { made++; return fmt.Sprint("work-", made) }
	times := medians(5,
		func() { m.run("git", "-C", clone, "worktree", "add", "--quiet", m.at("by-hand", name())) },
		func() { m.run("pablo", "start", "--project", "app0", "--branch", name(), "Some work") })
	b.ReportMetric(milliseconds(times[1]), "start-ms")
	b.ReportMetric(float64(times[1])/float64(times[0]), "start/worktree-add")
}

// age fills the store with closed tasks and their histories.
func (m *computer) age(tasks, entriesEach int) {
	const batch = 500
	s := store.New(m.at("pablo", "state"))
	for range tasks / batch {
		m.must(s.Update(func(w storage.Writer) error {
			closed, err := w.Task(1)
			closed.State, closed.Ending = task.Closed, &task.Ending{}
			for range batch {
				var idErr error
				closed.ID, idErr = w.NextTaskID()
				err = errors.Join(err, idErr, w.PutTask(closed), w.Archive(closed.ID))
				for range entriesEach {
					err = errors.Join(err, w.AddTransition(closed.ID, task.Transition{At: time.Now(), From: task.Draft, To: task.CIRed, By: task.ByPoller, Why: "a check failed"}))
				}
			}
			return err
		}))
	}
}

func BenchmarkSupervisorOf500MB(b *testing.B) {
	for name, output := range map[string]string{
		"lines": "yes 'a line that an agent might print, over and over again'", "one-line": `tr '\0' x </dev/zero`,
		"secrets": "yes 'export GH_TOKEN=ghp_" + strings.Repeat("a1B2", 9) + " and log in with password=hunter22 as the key user'",
	} {
		b.Run(name, func(b *testing.B) {
			m := newComputer(b, repositories)
			m.agent("echo $PPID >" + m.at("pid.new") + "; mv " + m.at("pid.new") + " " + m.at("pid") + "\n" + output + " | head -c 500000000")
			m.run("pablo", "agent", "task-analyst", "1")
			var pid int
			m.await("the agent", func() bool {
				written, _ := os.ReadFile(m.at("pid"))
				pid, _ = strconv.Atoi(strings.TrimSpace(string(written)))
				return pid > 0
			})
			began := time.Now()
			peak := m.peakUntilEnd(pid)
			b.ReportMetric(500/time.Since(began).Seconds(), "output-MB/s")
			b.ReportMetric(peak.peak, "peak-resident-MiB")
			b.ReportMetric(peak.own, "own-MiB")
			if runs := m.run("pablo", "runs", "--json"); !strings.Contains(runs, `"status": "done"`) {
				b.Fatalf("the run did not end well: %.500s", runs)
			}
			b.ReportMetric(float64(len(m.run("pablo", "logs", "1")))/(1<<20), "log-MiB")
		})
	}
}
